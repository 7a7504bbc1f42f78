#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "kernel/spec/descriptor.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

struct DescriptorRules {
  const Descriptor& descriptor;
  Mistakes& mistakes;
  std::vector<std::string> known{"elements"};

  void require(bool holds, const std::string& key, const std::string& otherwise) const {
    if (!holds)
      mistakes.add(key, otherwise);
  }

  [[nodiscard]] bool says(const std::string& key) const { return descriptor.place.lines.contains(key); }

  void check_names(const std::string& key, const Expression& expression) const {
    for (const std::string& word : expression.names())
      require(std::ranges::count(known, word) > 0, key,
              fmt::format("'{}' is not known here; use {}", word, join(known, ", ")));
  }

  // A macro may use those above it.
  void check_expressions() {
    known.insert(known.end(), launch_names.begin(), launch_names.end());
    for (const Definition& definition : descriptor.definitions)
      known.push_back(definition.name);
    for (const TiedMacro& macro : descriptor.tied_macros) {
      check_names("define." + macro.name, macro.value);
      known.push_back(macro.name);
    }
    for (const Expression& side : descriptor.range) {
      check_names("range", side);
      require(!side.names().contains("groups"), "range", "the range decides 'groups', so it cannot use it");
    }
    for (const Expression& requirement : descriptor.requirements)
      check_names("require", requirement);
    if (descriptor.bytes)
      check_names("bytes", *descriptor.bytes);
    for (const Argument& argument : descriptor.arguments) {
      for (const Expression& lane : argument.value)
        check_names(argument.name + ".value", lane);
      if (argument.length)
        check_names(argument.name + ".length", *argument.length);
      if (argument.below)
        check_names(argument.name + ".below", *argument.below);
    }
  }

  void check_image(const std::string& section) const {
    require(says(section + "image"), section, "an image needs its sides too, as 'image = 1920 x 1080'");
    require(says(section + "format"), section,
            "an image needs its format too, as 'format = RGBA unorm_int8'");
    for (const std::string key : {"length", "type", "same"})
      require(!says(section + key), section + key,
              fmt::format("an image with 'image' and 'format' takes no '{}'", key));
  }

  void check_argument(const Argument& argument) const {
    const std::string section = argument.name + ".";
    if (says(section + "image") || says(section + "format"))
      check_image(section);
    require((argument.role != Role::value && argument.role != Role::sampler) || says(section + "value"),
            section, fmt::format("{0} has no value; add a section [{0}] with 'value = ...'", argument.name));
    require(!argument.file || !follows_launch(descriptor, argument), section + "file",
            "an array whose length follows the launch cannot come from a file; it starts as zeros");
    require(!argument.expected_file || !descriptor.has(Role::first), section + "expected",
            "'expected' holds the outputs of a whole launch, so the kernel cannot take 'first'");
    require(argument.expect.empty() || (descriptor.reference.empty() && !argument.expected_file),
            says(section + "expect") ? section + "expect" : "expect",
            "give 'expect', 'expected' or 'reference', not both");
    if (argument.same.empty())
      return;
    const auto owner = std::ranges::find(descriptor.arguments, argument.same, &Argument::name);
    require(owner != descriptor.arguments.end() && owner->owns_buffer(), section + "same",
            fmt::format("{} is not an array with a buffer of its own", argument.same));
    require(
        !argument.file && !argument.length, section + "same",
        fmt::format("{} shares its buffer; give 'file' and 'length' in [{}]", argument.name, argument.same));
  }

  void check_launch() const {
    const bool each = descriptor.form == LaunchForm::each;
    require(descriptor.has(Role::count) || !descriptor.has(Role::first), "arguments",
            "a kernel that takes 'first' needs 'count' too");
    require(!each || !descriptor.has(Role::first), "launch",
            "'launch = each' has no moving window; describe 'first' as a value of 0");
    require(each || !says("range"), "range", "'range' needs 'launch = each'");
    if (const auto& captured = descriptor.captured)
      require(each || captured->dimensions() == 1, "captured",
              "a launch in several dimensions needs 'launch = each'");
  }
};

}  // namespace

void check_descriptor(const Descriptor& descriptor, Mistakes& mistakes) {
  DescriptorRules rules{descriptor, mistakes};
  rules.require(std::ranges::any_of(descriptor.arguments,
                                    [&](const Argument& one) {
                                      return is_array(one.role) && !follows_launch(descriptor, one);
                                    }),
                "arguments", "it lists no array; add, say, 'arguments = c:out, a:in, first, count'");
  rules.require(std::ranges::any_of(descriptor.arguments, is_written, &Argument::role), "arguments",
                "a kernel with no output has its loads optimised away; give it an out array or 'partials'");
  rules.require(!descriptor.bytes || !descriptor.bytes_per_element, "bytes",
                "give 'bytes' or 'bytes-per-element', not both");
  rules.check_launch();
  rules.check_expressions();
  for (const Argument& argument : descriptor.arguments)
    rules.check_argument(argument);
  for (const std::string& macro : descriptor.result_macros)
    rules.require(std::ranges::count(descriptor.definitions, macro, &Definition::name) > 0, "changes-result",
                  fmt::format("{} has no list of values under [define]", macro));
}

}  // namespace clsweep
