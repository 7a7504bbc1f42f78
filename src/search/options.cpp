#include "search/options.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/list.hpp"
#include "kernel/exec/declare.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/identity.hpp"
#include "point/hints.hpp"

namespace clsweep {
namespace {

enum class Clock { events, queued, waited };
constexpr auto names_of(Clock /*tag*/) {
  return std::to_array<std::string_view>({"events", "queued", "waited"});
}

bool asks_for_a_finish(const Request& request) {
  return std::ranges::any_of(request.given<Finish>("finish"),
                             [](Finish finish) { return finish != Finish::none; });
}

template <class T>
std::vector<T> counts_option(const Arguments& arguments, std::string_view option, std::uint64_t most) {
  const auto text = arguments.text(option);
  const auto counts = text ? parse_counts(option, *text, most) : std::vector<std::uint64_t>{};
  return std::vector<T>(counts.begin(), counts.end());
}

std::filesystem::path descriptor_path(const Arguments& arguments, std::filesystem::path source) {
  return arguments.text("descriptor").value_or(source.replace_extension(".ini").string());
}

DescribedSource read_user_kernel(const Arguments& arguments, const std::filesystem::path& source) {
  const std::filesystem::path path = descriptor_path(arguments, source);
  const TextFile source_file{source.string(), read_file(source, MiB * 16)};
  const bool is_described =
      std::filesystem::exists(path) || std::filesystem::is_symlink(path) || arguments.has("descriptor");
  return described_source(source_file, is_described ? read_descriptor({path.string(), read_file(path, MiB)})
                                                    : Descriptor{.place = {path.string()}});
}

std::vector<Kernel> read_kernels(const Arguments& arguments) {
  const auto file = arguments.text("kernel-file");
  if (!file && arguments.has("descriptor"))
    throw InputError("--descriptor describes the kernel of --kernel-file; give that too");
  std::set<std::string> names;
  if (const auto list = arguments.text("kernel"))
    std::ranges::move(split(lower_case(*list), ","), std::inserter(names, names.end()));
  if (names.empty() && !file && !arguments.has("finish") &&
      (arguments.has("stride") || arguments.has("offset")))
    names = {"copy"};
  if (names.empty() && !file)
    names = arguments.has("finish") ? std::set<std::string>{"sum"} : std::set<std::string>{"add", "sum"};
  std::vector<Kernel> kernels(names.size());
  std::ranges::transform(names, kernels.begin(), built_in_kernel);
  return kernels;
}

// 16x16 is a shape; in 1..64x2 the x is a range's.
void read_group_sizes(const std::string& list, Request& request) {
  std::set<Shape> shapes;
  std::vector<std::string> counts;
  for (const std::string& item : split(list, ",")) {
    if (item.find_first_of("xX") == std::string::npos || item.find("..") != std::string::npos)
      counts.push_back(item);
    else if (const auto shape = shape_from(item); !shape)
      reject_value("group-size", item, "a shape such as 16x16, of at most 65,536 work-items");
    else if (shape->dimensions() == 1)
      counts.push_back(describe(*shape));
    else
      shapes.insert(*shape);
  }
  request.shapes = {shapes.begin(), shapes.end()};
  if (!counts.empty())
    for (const std::uint64_t size : parse_counts("group-size", join(counts, ","), largest_group.value))
      request.group_sizes.emplace_back(size);
}

Request read_request(const Arguments& arguments) {
  Request request{.kernels = read_kernels(arguments),
                  .groups = counts_option<Workgroups>(arguments, "groups", 1ULL << 36)};
  if (const auto file = arguments.text("kernel-file"))
    request.undeclared = read_user_kernel(arguments, *file);
  const std::optional<DescribedSource>& own = request.undeclared;
  if (const auto list = arguments.text("group-size"))
    read_group_sizes(*list, request);
  if (const auto sizes = arguments.text("size"))
    request.sizes = parse_sizes("size", *sizes);
  for (const SweepAxis& axis : sweep_axes()) {
    if (axis.parse == nullptr || !arguments.has(axis.name))
      continue;
    request.axes[axis.name] = axis.parse(axis.name, arguments.required(axis.name));
  }
  if (own && own->type && arguments.has("type") &&
      request.given<ElementType>("type") != std::vector{*own->type})
    throw InputError(
        fmt::format("{}'s descriptor says that it takes {}; drop --type", own->name, name(*own->type)));
  if (arguments.has("finish") && arguments.has("second-pass"))
    throw InputError("--second-pass is --finish launch with --timing events; give only --finish");
  if (asks_for_a_finish(request) && std::ranges::none_of(request.kernels, [](const Kernel& kernel) {
        return kernel.reduction.has_value();
      }))
    throw InputError("--finish needs a built-in reduction: give --kernel sum, dot, maxdiff or jacobi");
  if (request.has_patterns() &&
      std::ranges::count(request.kernels, Indexing::strided, &Kernel::indexing) == 0)
    throw InputError(
        "--stride and --offset need a built-in kernel that reads in order: give --kernel copy, add, triad, "
        "sum, dot or maxdiff");
  if (arguments.has("second-pass"))
    request.axes["finish"] = {std::string{name(Finish::launch)}};
  return request;
}

Method read_method(const Arguments& arguments, const Request& request) {
  const bool finishes = arguments.has("finish") && asks_for_a_finish(request);
  const Clock clock = arguments.choice<Clock>("timing").value_or(finishes ? Clock::queued : Clock::events);
  if (clock == Clock::events && std::ranges::count(request.given<Finish>("finish"), Finish::host) > 0)
    throw InputError("a device's events cannot time --finish host; give --timing queued or waited");
  if (clock == Clock::events)
    return arguments.has("full-array") ? Method::full : Method::window;
  if (request.undeclared)
    throw InputError("only built-in kernels are timed by calls; give --timing events, or drop --kernel-file");
  if (request.has_patterns() || std::ranges::any_of(request.kernels, &Kernel::has_index))
    throw InputError("strides, offsets, gather and scatter are not timed by calls; give --timing events");
  return clock == Clock::queued ? Method::queued : Method::waited;
}

}  // namespace

Options sweep_options() {
  Options grid{
      {"kernel", "LIST",
       "add, sum, dot, maxdiff, copy, triad, write, jacobi, gather, scatter (default: add,sum; with "
       "--finish, sum; with --stride or --offset, copy)"},
      {"kernel-file", "FILE.cl", "Measure your own kernel"},
      {"descriptor", "FILE.ini",
       "Describes that kernel's arguments (default: the .ini file beside it, or else inferred)"},
      {"groups", "LIST",
       "Workgroup counts, as 1,2,4 or 8..256+8 (default: from 1 until they cover the array)"},
      {"group-size", "LIST",
       "Work-items per group, or shapes such as 16x16 (default: powers of two up to the device's limit)"},
      {"size", "LIST",
       "Bytes per array, as 64MiB (default: far beyond every cache; when calls are timed 4MiB, or in tune "
       "16KiB..256MiBx4)"}};
  for (const SweepAxis& axis : sweep_axes())
    if (axis.parse != nullptr)
      grid.push_back({std::string{axis.name}, "LIST", axis.help});
  grid.push_back({"second-pass", "", "The same as --finish launch --timing events"});
  const Options run{
      {"timing", "events|queued|waited",
       "Time launches by the device's events, or whole calls by the host's clock: queued back to back, or "
       "each "
       "waited for (default: events; with --finish, queued)"},
      {"samples", "N", "Launches timed at each point (default: until the median is steady)"},
      {"full-array", "", "Cover the whole array in every launch; otherwise a slow launch covers a part"},
      {"pin-bandwidth", "GBPS",
       "The memory's theoretical bandwidth (default: as 'clsweep devices' gives it)"},
      {"concurrent", "", "Measure several devices at once, to expose shared links and power limits"},
      {"resume", "", "Measure only the points that the output lacks"},
      {"config", "FILE", "Read options from an INI file"}};
  return device_options() + under_heading("Measuring options", run) + under_heading("Kernel options", grid);
}

SweepOptions read_sweep_options(const Arguments& arguments) {
  const RunOptions run{arguments};
  Request request = read_request(arguments);
  const Method method = read_method(arguments, request);
  return {.request = std::move(request),
          .settings = {.method = method, .samples = arguments.count("samples", 100'000)},
          .pin_bandwidth = std::optional<Gbps>{arguments.positive("pin-bandwidth")},
          .run = run};
}

void declare_user_kernel(Request& request, const DeviceInfo& device) {
  if (const auto described = std::exchange(request.undeclared, std::nullopt)) {
    DeclarationNeeds needs{request.given<ElementType>("type"), request.shapes};
    needs.types.resize(std::max<std::size_t>(1, needs.types.size()), ElementType::float32);
    std::ranges::transform(request.group_sizes, std::back_inserter(needs.shapes), line_of);
    std::ranges::move(declare(device, *described, needs), std::back_inserter(request.kernels));
    const Kernel& kernel = request.kernels.back();
    for (const auto& [axis, words] : request.axes)
      if (axis != "type" && axis != "finish" &&
          std::ranges::none_of(request.kernels, &Kernel::takes_variants))
        throw InputError(fmt::format("{} has no variants; drop --{}, and sweep its own macros under [define]",
                                     kernel.file_name, axis));
    if (std::ranges::count(request.kernels, kernel.name, &Kernel::name) > 1)
      throw InputError(
          fmt::format("two kernels are named {}; rename yours or drop it from --kernel", kernel.name));
    if (kernel.form == LaunchForm::each && !request.groups.empty())
      notice(
          fmt::format("{} has a work-item for each element, so --groups does not apply to it.", kernel.name));
    else if (kernel.form == LaunchForm::any && !kernel.has(Role::first) && !kernel.captured)
      notice(fmt::format(
          "{} takes no window (the arguments first and count), so every launch covers the whole array.",
          kernel.name));
    if (kernel.fixed_size && !request.sizes.empty() && request.sizes != std::vector{*kernel.fixed_size})
      notice(
          fmt::format("The descriptor of {} sets its arrays' sizes, so --size does not apply.", kernel.name));
    if (kernel.fixed_size)
      request.sizes = {*kernel.fixed_size};
  }
  for (const Shape& shape : request.shapes)
    if (shape.dimensions() > request.kernels.front().range.size())
      throw InputError(fmt::format(
          "--group-size {} needs a kernel with 'launch = each' and a 'range' of as many dimensions",
          describe(shape)));
}

void refuse_input_as_output(const Arguments& arguments, const Request& request,
                            const std::filesystem::path& output) {
  std::vector<std::filesystem::path> inputs;
  if (const auto source = arguments.text("kernel-file"))
    inputs = {*source, descriptor_path(arguments, *source)};
  for (const DataFile* file : data_files(request.kernels.back()))
    inputs.push_back(file->path);
  if (const auto config = arguments.text("config"))
    inputs.emplace_back(*config);
  for (const auto& input : inputs)
    if (same_file(input, output))
      throw InputError(fmt::format("{} is an input of this command; choose another output", output.string()));
}

}  // namespace clsweep
