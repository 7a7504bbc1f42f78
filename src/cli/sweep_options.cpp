#include "cli/sweep_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/crc.hpp>
#include <set>

#include "cli/device_choice.hpp"
#include "core/errors.hpp"
#include "plan/hints.hpp"
#include "plan/list.hpp"
#include "plan/user_kernel.hpp"

namespace clsweep::cli {
namespace {

template <class T>
std::vector<T> counts_option(const Arguments& arguments, std::string_view option, std::uint64_t most) {
  const auto text = arguments.text(option);
  const auto counts = text ? plan::parse_counts(option, *text, most) : std::vector<std::uint64_t>{};
  return std::vector<T>(counts.begin(), counts.end());
}

// Each of the option's comma-separated words, converted; in order, and each once.
template <class Convert>
auto words_option(const Arguments& arguments, std::string_view option, const Convert& convert) {
  std::set<decltype(convert(std::string{}))> values;
  if (const auto text = arguments.text(option))
    for (const std::string& word : split(*text, ","))
      values.insert(convert(word));
  return std::vector(values.begin(), values.end());
}

std::filesystem::path descriptor_path(const Arguments& arguments, std::filesystem::path source) {
  return arguments.text("descriptor").value_or(source.replace_extension(".ini").string());
}

plan::Kernel read_user_kernel(const Arguments& arguments, const std::filesystem::path& source) {
  const std::filesystem::path descriptor = descriptor_path(arguments, source);
  const plan::TextFile source_file{source.string(), record::read_file(source, MiB)};
  if (!std::filesystem::exists(descriptor))
    throw InputError(
        fmt::format("{} needs the descriptor {}, with lines such as 'kernel = NAME' and "
                    "'arguments = c:out, a:in, first, count'",
                    source.string(), descriptor.string()));
  return plan::user_kernel(source_file, {descriptor.string(), record::read_file(descriptor, MiB)});
}

std::vector<plan::Kernel> read_kernels(const Arguments& arguments) {
  const auto file = arguments.text("kernel-file");
  if (!file && arguments.has("descriptor"))
    throw InputError("--descriptor describes the kernel of --kernel-file; give that too");
  auto names = words_option(arguments, "kernel", lower_case);
  if (names.empty() && !file)
    names = {"add", "sum"};
  std::vector<plan::Kernel> kernels(names.size());
  std::ranges::transform(names, kernels.begin(), plan::built_in_kernel);
  if (file) {
    kernels.push_back(read_user_kernel(arguments, *file));
    if (std::ranges::count(names, kernels.back().name) > 0)
      throw InputError(fmt::format("two kernels are named {}; rename yours or drop it from --kernel",
                                   kernels.back().name));
  }
  return kernels;
}

std::optional<Layout> parse_layout(const std::string& word) {
  const auto layout = from_name<Layout>(word);
  if (!layout && !equal_ignoring_case(word, "auto"))
    reject_value("layout", word, "one of auto, " + all_names<Layout>());
  return layout;
}

plan::Request read_request(const Arguments& arguments) {
  plan::Request request{
      .kernels = read_kernels(arguments),
      .types = words_option(arguments, "type",
                            [](const std::string& word) { return parse_choice<ElementType>("type", word); }),
      .widths = counts_option<Width>(arguments, "width", 16),
      .unrolls = counts_option<Unroll>(arguments, "unroll", 64),
      .layouts = words_option(arguments, "layout", parse_layout),
      .hints = words_option(arguments, "hints", plan::parse_hints),
      .groups = counts_option<Workgroups>(arguments, "groups", 1ULL << 36),
      .group_sizes = counts_option<GroupSize>(arguments, "group-size", 1ULL << 16)};
  if (const auto sizes = arguments.text("size"))
    request.sizes = plan::parse_sizes("size", *sizes);
  for (const Width width : request.widths)
    if (!std::has_single_bit(width.value))
      reject_value("width", std::to_string(width.value), "1, 2, 4, 8 or 16");
  for (const plan::Kernel& kernel : request.kernels)
    if (kernel.type && !request.types.empty() && request.types != std::vector{*kernel.type})
      throw InputError(
          fmt::format("{}'s descriptor says that it takes {}; drop --type", kernel.name, name(*kernel.type)));
  for (const char* option : {"width", "unroll", "layout", "hints"})
    if (arguments.has(option) && std::ranges::none_of(request.kernels, &plan::Kernel::takes_variants))
      throw InputError(fmt::format("{} has no variants; drop --{}, and sweep its own macros under [define]",
                                   request.kernels.front().name, option));
  if (arguments.has("second-pass")) {
    request.hints.resize(std::max<std::size_t>(1, request.hints.size()));
    for (std::string& hints : request.hints)
      hints.append(" ").append(plan::second_pass_hint);
  }
  return request;
}

template <class T, class Spell>
std::string spelled(const std::vector<T>& values, const Spell& spell) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const T& value : values)
    words.emplace_back(spell(value));
  return values.empty() ? "default" : join(words, ",");
}

// A user's kernel is named with a checksum of what it is, so that an edited one does not resume the old rows.
std::string kernel_identity(const plan::Kernel& kernel) {
  if (kernel.origin == plan::Origin::built_in)
    return kernel.name;
  std::string whole = fmt::format(
      "{}\n{}\n{}\n{}\n{}", kernel.source, kernel.expected, kernel.reference, kernel.tolerance.value,
      kernel.traffic(Elements{1}, kernel.type.value_or(ElementType::float32)).value);
  for (const plan::Definition& definition : kernel.definitions)
    whole.append(definition.name).append(join(definition.values, ","));
  boost::crc_32_type checksum;
  checksum.process_bytes(whole.data(), whole.size());
  return fmt::format("{}@{:08x}", kernel.name, checksum.checksum());
}

}  // namespace

void add_sweep_options(Options& options) {
  add_device_option(options);
  add_value(options, "kernel", "LIST",
            "add, sum, dot, maxdiff, copy, triad, write, jacobi (default: add,sum)");
  add_value(
      options, "groups", "LIST",
      "Workgroup counts, as 1,2,4 or 1..16 or 8..256+8 or 1..4096x2 (default: from 1 to covering the array)");
  add_value(options, "group-size", "LIST",
            "Work-items a group (default: powers of two up to the device's limit)");
  add_value(options, "type", "LIST", "float, double (default: float)");
  add_value(options, "width", "LIST",
            "Elements a load: 1, 2, 4, 8, 16 (default: a plain and a wide variant)");
  add_value(options, "unroll", "LIST", "Loads in flight for each array, up to 64");
  add_value(options, "layout", "LIST",
            "auto, strided, contiguous, blocked (default: auto, which is strided on a GPU and contiguous on "
            "a CPU)");
  add_value(options, "hints", "LIST",
            ("none, or a load hint, a store hint or both joined by +: " + plan::all_hint_names()).c_str());
  add_switch(options, "second-pass", "Time a reduction's second pass together with its first");
  add_value(options, "size", "LIST",
            "Bytes an array, as 4096, 64MiB or 1GB (default: far beyond every cache)");
  add_value(options, "samples", "N",
            "Launches timed at each point (default: until the median is known well)");
  add_switch(options, "full-array", "Cover the whole array in every launch, not a moving window");
  add_value(options, "pin-bandwidth", "GBPS",
            "The memory's theoretical bandwidth (default: from the vendor's library)");
  add_value(options, "kernel-file", "FILE.cl", "Measure your own kernel");
  add_value(options, "descriptor", "FILE.ini", "Its descriptor (default: the kernel file's name with .ini)");
  add_timeout_option(options);
  add_switch(options, "concurrent",
             "Measure several devices at once, to expose shared links and power limits");
  add_switch(options, "anonymous", "Write no host name and no device UUID");
  add_switch(options, "force", "Replace existing output");
  add_value(options, "config", "FILE", "Read these options from an INI file");
}

void add_resume_option(Options& options) {
  add_switch(options, "resume", "Measure only the points that the output lacks");
}

SweepOptions read_sweep_options(const Arguments& arguments) {
  if (arguments.has("resume") && arguments.has("force"))
    throw InputError("--resume keeps the output and --force replaces it; give only one");
  const auto pin = arguments.positive("pin-bandwidth");
  using record::Opening;
  return {.request = read_request(arguments),
          .settings = {.method = arguments.has("full-array") ? Method::full : Method::window,
                       .samples = arguments.count("samples", 100'000)},
          .pin_bandwidth = pin ? std::optional{Gbps{*pin}} : std::nullopt,
          .timeout = read_timeout(arguments),
          .schedule = arguments.has("concurrent") ? Schedule::concurrent : Schedule::one_by_one,
          .privacy = arguments.privacy(),
          .opening = arguments.has("resume")  ? Opening::resume
                     : arguments.has("force") ? Opening::replace
                                              : Opening::refuse};
}

void refuse_input_as_output(const Arguments& arguments, const std::filesystem::path& output) {
  std::vector<std::filesystem::path> inputs;
  if (const auto source = arguments.text("kernel-file"))
    inputs = {*source, descriptor_path(arguments, *source)};
  if (const auto config = arguments.text("config"))
    inputs.emplace_back(*config);
  for (const auto& input : inputs)
    if (record::same_file(input, output))
      throw InputError(fmt::format("{} is an input of this command; choose another output", output.string()));
}

std::map<std::string, std::string> deciding_options(const SweepOptions& options) {
  const plan::Request& request = options.request;
  const auto number = [](auto quantity) { return fmt::to_string(quantity.value); };
  const auto yes_if = [](bool holds) { return holds ? "yes" : "no"; };
  return {{"--kernel", spelled(request.kernels, kernel_identity)},
          {"--type", spelled(request.types, name<ElementType>)},
          {"--width", spelled(request.widths, number)},
          {"--unroll", spelled(request.unrolls, number)},
          {"--layout", spelled(request.layouts,
                               [](std::optional<Layout> layout) { return layout ? name(*layout) : "auto"; })},
          {"--hints", spelled(request.hints, trimmed)},
          {"--size", spelled(request.sizes, number)},
          {"--groups", spelled(request.groups, number)},
          {"--group-size", spelled(request.group_sizes, number)},
          {"--samples", options.settings.samples ? std::to_string(*options.settings.samples) : "default"},
          {"--pin-bandwidth", options.pin_bandwidth ? number(*options.pin_bandwidth) : "default"},
          {"--full-array", yes_if(options.settings.method == Method::full)},
          {"--concurrent", yes_if(options.schedule == Schedule::concurrent)},
          {"--anonymous", yes_if(options.privacy == Privacy::anonymous)}};
}

}  // namespace clsweep::cli
