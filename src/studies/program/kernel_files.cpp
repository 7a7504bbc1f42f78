#include "studies/program/kernel_files.hpp"

#include <fstream>

#include <fmt/format.h>
#include <boost/algorithm/hex.hpp>

#include "base/errors.hpp"
#include "studies/program/contents.hpp"

namespace clsweep::capture {
namespace {

constexpr std::string_view first_line = "# Saved by clsweep capture, with the program's own source and data.";

// As numbers where they read back as the same bytes.
std::string value_text(const std::string& bytes, const std::optional<DataType>& type) {
  std::string hex = "hex:" + boost::algorithm::hex_lower(bytes);
  if (!type || type->is_struct || type->size().value != bytes.size())
    return hex;
  std::vector<std::string> lanes;
  const std::size_t width = size_of(type->scalar).value;
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    const long double number = number_in(bytes.substr(at), type->scalar);
    lanes.push_back(fmt::format("{}", static_cast<double>(number)));
    if (!(std::abs(number) < 1e15L) ||
        bytes_of(Expression{lanes.back()}.evaluate({}), type->scalar) != bytes.substr(at, width))
      return hex;
  }
  return join(lanes, ", ");
}

std::string launch_lines(const CapturedLaunch& launch, const Leeway& leeway) {
  const bool is_line = launch.shape.dimensions() == 1 && groups_in(launch).value == launch.groups[0];
  const std::size_t dimensions = std::max<std::size_t>(launch.shape.dimensions(), launch.groups[2] > 1 ? 3
                                                                                  : is_line            ? 1
                                                                                                       : 2);
  std::vector<std::string> groups;
  std::vector<std::string> range;
  std::vector<std::string> rules;
  for (std::size_t i = 0; i < dimensions; ++i) {
    const std::string side = is_line ? "group_size" : fmt::format("group_size_{}", "xyz"[i]);
    groups.push_back(std::to_string(launch.groups[i]));
    range.push_back(leeway.freedom == Freedom::same_groups
                        ? fmt::format("{} * {}", launch.groups[i], side)
                        : std::to_string(launch.groups[i] * launch.shape.sides[i]));
    if (leeway.freedom == Freedom::fixed || leeway.size_is_fixed)
      rules.push_back(fmt::format("{} == {}", side, launch.shape.sides[i]));
    else if (!leeway.may_grow)
      rules.push_back(fmt::format("{} <= {}", side, launch.shape.sides[i]));
  }
  std::string lines = fmt::format("captured = {} of {}\n", join(groups, "x"), describe(launch.shape));
  lines += leeway.freedom == Freedom::any ? "launch = any\n"
                                          : "launch = each\nrange = " + join(range, " x ") + "\n";
  return rules.empty() ? lines : lines + "require = " + join(rules, ", ") + "\n";
}

struct KernelWriter {
  const std::filesystem::path& stem;
  const SavedCall& call;
  const ReplayFacts& facts;
  const Trials& trials;
  const Leeway& leeway;

  [[nodiscard]] std::string name_of(std::size_t index) const {
    const std::string& given = facts.signature.parameters[index].name;
    return given.empty() || equal_ignoring_case(given, "define") ? fmt::format("argument_{}", index) : given;
  }

  // Returns the file's name. A link to the spool's copy takes no time and no room.
  [[nodiscard]] std::string save(std::size_t index, std::string_view kind, std::string_view bytes,
                                 const std::filesystem::path& copy) const {
    const std::filesystem::path file = fmt::format("{}.{}.{}", stem.string(), name_of(index), kind);
    std::error_code no_link;
    std::filesystem::remove(file);
    std::filesystem::create_hard_link(copy, file, no_link);
    if (no_link)
      write_private(file, bytes);
    return file.filename().string();
  }

  [[nodiscard]] std::pair<Role, std::string> describe_buffer(std::size_t index) const {
    const TrialBuffer& buffer = trials.buffers().at(index);
    const Bytes written = size_of(buffer.type.scalar) * buffer.written.value;
    std::string keys = buffer.type == facts.signature.parameters[index].type ? "" : "type = uchar\n";
    if (leeway.fold && leeway.partials == index)
      return {Role::partials, fmt::format("{}fold = {}\nexpected = {}\n", keys, name(*leeway.fold),
                                          save(index, "out", buffer.after.substr(0, written.value), {}))};
    const bool shared = std::ranges::count(call.arguments, index, &SavedArgument::buffer) > 1;
    const bool overwritten = buffer.has_marks && written.value == buffer.before.size() && !shared;
    if (!overwritten)
      keys += fmt::format("file = {}\n",
                          save(index, "in", buffer.before, buffer.has_marks ? "" : call.before(index)));
    if (buffer.is_output())
      keys += fmt::format("expected = {}\n", save(index, "out", buffer.after, call.after(index)));
    return {overwritten ? Role::out : buffer.is_output() ? Role::inout : Role::in, keys};
  }

  [[nodiscard]] std::pair<Role, std::string> describe_argument(std::size_t index) const {
    const SavedArgument& argument = call.arguments[index];
    const auto& type = facts.signature.parameters[index].type;
    if (argument.buffer == index)
      return describe_buffer(index);
    if (argument.buffer)
      return {Role::in,
              fmt::format("same = {}\n{}", name_of(*argument.buffer), type ? "" : "type = uchar\n")};
    if (!argument.value.empty())
      return {Role::value, fmt::format("value = {}\n", value_text(argument.value, type))};
    const std::uint64_t length = divide_up(argument.size.value, type ? type->size().value : 1);
    const std::uint64_t size = facts.launch.shape.size().value;
    const std::string scaled = length == size ? "group_size"
                               : length % size == 0
                                   ? fmt::format("{} * group_size", length / size)
                                   : fmt::format("({} * group_size + {}) / {}", length, size - 1, size);
    return {Role::scratch,
            fmt::format("length = max({}, {})\n{}", length, scaled, type ? "" : "type = uchar\n")};
  }

  // The loosest that a trial allows any of its outputs.
  [[nodiscard]] double tolerance() const {
    double loosest = 0;
    for (const auto& [index, buffer] : trials.buffers())
      if (buffer.is_output() && is_floating(buffer.type.scalar))
        loosest =
            std::max(loosest, sum_tolerance(buffer.type.scalar).value / (leeway.fold == Fold::sum ? 1 : 10));
    return loosest;
  }
};

}  // namespace

std::filesystem::path free_stem(const std::filesystem::path& folder, const std::string& kernel,
                                const std::set<std::string>& taken) {
  for (unsigned count = 1;; ++count) {
    const std::string stem = kernel.substr(0, 100) + (count > 1 ? fmt::format("-{}", count) : "");
    std::string line;
    std::getline(std::ifstream{folder / (stem + ".ini")}, line);
    const bool is_users =
        line != first_line && (exists(folder / (stem + ".cl")) || exists(folder / (stem + ".ini")));
    if (!is_users && !taken.contains(lower_case(stem)))
      return folder / stem;
  }
}

void write_kernel_files(const std::filesystem::path& stem, const SavedCall& call, const ReplayFacts& facts,
                        const Trials& trials, const Leeway& leeway, Bytes traffic) {
  const KernelWriter writer{stem, call, facts, trials, leeway};
  std::vector<std::string> arguments;
  std::string sections;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const auto [role, keys] = writer.describe_argument(i);
    arguments.push_back(fmt::format("{}:{}", writer.name_of(i), name(role)));
    sections += fmt::format("\n[{}]\n{}", writer.name_of(i), keys);
  }
  write_private(stem.string() + ".cl", facts.source);
  write_private(stem.string() + ".ini",
                fmt::format("{}\nkernel = {}\narguments = {}\n{}{}bytes = estimated {}\ntolerance = {:g}\n{}",
                            first_line, call.entry, join(arguments, ", "),
                            facts.options.empty() ? "" : "options = " + facts.options + "\n",
                            launch_lines(facts.launch, leeway), traffic.value, writer.tolerance(), sections));
}

}  // namespace clsweep::capture
