#include <functional>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/hex.hpp>

#include "kernel/spec/descriptor.hpp"

namespace clsweep {
namespace {

std::string line_for(std::string_view key, std::string_view value) {
  return value.empty() ? "" : fmt::format("{} = {}\n", key, value);
}

std::string spelled(const std::vector<Expression>& list, std::string_view separator) {
  return join(texts_of(list, std::mem_fn(&Expression::text)), separator);
}

std::string spelled(const std::optional<Expression>& expression) {
  return expression ? expression->text() : "";
}

std::string spelled(const std::optional<DataFile>& file) {
  return file ? file->path.filename().string() : "";
}

std::string spelled(const std::optional<CapturedLaunch>& launch) {
  if (!launch)
    return "";
  const auto sides = std::span{launch->groups}.first(launch->dimensions());
  return fmt::format("{} of {}", fmt::join(sides, "x"), describe(launch->shape));
}

std::string section_for(std::string_view title, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n[{}]\n{}", title, lines);
}

std::string spelled(const std::vector<std::uint64_t>& sides) {
  return fmt::to_string(fmt::join(sides, " x "));
}

std::string extent_of(const Argument& argument) {
  if (!argument.image)
    return line_for("length", spelled(argument.length)) +
           line_for("type", argument.type ? describe(*argument.type) : "");
  return !argument.same.empty() ? ""
                                : line_for("image", spelled(argument.image->sides)) +
                                      line_for("format", describe(argument.image->format));
}

std::string section_for(const Argument& argument) {
  const std::string value = argument.role == Role::sampler ? describe(argument.sampler)
                            : argument.raw_value.empty()
                                ? spelled(argument.value, ", ")
                                : "hex:" + boost::algorithm::hex_lower(argument.raw_value);
  return section_for(argument.name, line_for("same", argument.same) + line_for("value", value) +
                                        extent_of(argument) + line_for("below", spelled(argument.below)) +
                                        line_for("file", spelled(argument.file)) +
                                        line_for("fold", argument.fold ? name(*argument.fold) : "") +
                                        line_for("expect", argument.expect) +
                                        line_for("expected", spelled(argument.expected_file)));
}

}  // namespace

std::string descriptor_text(const Descriptor& descriptor) {
  const auto listed_as = [](const Argument& one) { return fmt::format("{}:{}", one.name, name(one.role)); };
  const auto& per_element = descriptor.bytes_per_element;
  std::string text =
      line_for("kernel", descriptor.entry) +
      line_for("arguments", join(texts_of(descriptor.arguments, listed_as), ", ")) +
      line_for("type", descriptor.type ? name(*descriptor.type) : "") +
      line_for("options", descriptor.options) + line_for("captured", spelled(descriptor.captured)) +
      line_for("launch", name(descriptor.form)) + line_for("range", spelled(descriptor.range, " x ")) +
      line_for("offset", spelled(descriptor.offset)) +
      line_for("require", spelled(descriptor.requirements, ", ")) +
      line_for("bytes",
               trimmed((descriptor.bytes_are_estimated ? "estimated " : "") + spelled(descriptor.bytes))) +
      line_for("bytes-per-element", per_element ? std::to_string(per_element->value) : "") +
      line_for("reference", descriptor.reference) +
      line_for("changes-result", join(descriptor.result_macros, ", "));
  if (descriptor.tolerance != Descriptor{}.tolerance)
    text += fmt::format("tolerance = {:g}\n", descriptor.tolerance.value);
  for (const Argument& argument : descriptor.arguments)
    text += section_for(argument);
  std::string macros;
  for (const Definition& definition : descriptor.definitions)
    macros += line_for(definition.name, join(definition.values, ", "));
  for (const TiedMacro& macro : descriptor.tied_macros)
    macros += line_for(macro.name, macro.value.text());
  return text + section_for("define", macros);
}

}  // namespace clsweep
