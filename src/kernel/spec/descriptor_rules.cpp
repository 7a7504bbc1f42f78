#include <algorithm>
#include <cmath>
#include <sstream>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/errors.hpp"
#include "kernel/spec/descriptor.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

struct DescriptorRules {
  const Kernel& kernel;
  Mistakes& mistakes;
  std::vector<std::string> known{"elements"};

  void require(bool holds, const std::string& key, const std::string& otherwise) const {
    if (!holds)
      mistakes.add(key, otherwise);
  }

  [[nodiscard]] bool says(const std::string& key) const { return kernel.descriptor.lines.contains(key); }

  void check_names(const std::string& key, const Expression& expression) const {
    for (const std::string& word : expression.names())
      require(std::ranges::count(known, word) > 0, key,
              fmt::format("'{}' is not known here; use {}", word, join(known, ", ")));
  }

  // A macro may use those above it.
  void check_expressions() {
    known.insert(known.end(), launch_names.begin(), launch_names.end());
    for (const Definition& definition : kernel.definitions)
      known.push_back(definition.name);
    for (const TiedMacro& macro : kernel.tied_macros) {
      check_names("define." + macro.name, macro.value);
      known.push_back(macro.name);
    }
    for (const Expression& side : kernel.range) {
      check_names("range", side);
      require(!side.names().contains("groups"), "range", "the range decides 'groups', so it cannot use it");
    }
    for (const Expression& requirement : kernel.requirements)
      check_names("require", requirement);
    if (kernel.bytes)
      check_names("bytes", *kernel.bytes);
    for (const Argument& argument : kernel.arguments) {
      for (const Expression& lane : argument.value)
        check_names(argument.name + ".value", lane);
      if (argument.length)
        check_names(argument.name + ".length", *argument.length);
      if (argument.below)
        check_names(argument.name + ".below", *argument.below);
    }
  }

  void check_argument(const Argument& argument) const {
    const std::string section = argument.name + ".";
    require(argument.role != Role::value || says(section + "value"), section,
            fmt::format("{0} has no value; add a section [{0}] with 'value = ...'", argument.name));
    require(!argument.file || !follows_launch(kernel, argument), section + "file",
            "an array whose length follows the launch cannot come from a file; it starts as zeros");
    require(!argument.expected_file || !kernel.has(Role::first), section + "expected",
            "'expected' holds the outputs of a whole launch, so the kernel cannot take 'first'");
    require(argument.expect.empty() || (kernel.reference.empty() && !argument.expected_file),
            says(section + "expect") ? section + "expect" : "expect",
            "give 'expect', 'expected' or 'reference', not both");
    if (argument.same.empty())
      return;
    const auto owner = std::ranges::find(kernel.arguments, argument.same, &Argument::name);
    require(owner != kernel.arguments.end() && owner->owns_buffer(), section + "same",
            fmt::format("{} is not an array with a buffer of its own", argument.same));
    require(
        !argument.file && !argument.length, section + "same",
        fmt::format("{} shares its buffer; give 'file' and 'length' in [{}]", argument.name, argument.same));
  }

  // The source's own value would win, and every row would measure the same code under another label.
  void check_redefinitions() const {
    std::istringstream words{boost::replace_all_copy(kernel.source, "#", " # ")};
    std::set<std::string> guarded;
    for (std::string before, directive, word; words >> word; before = std::exchange(directive, word)) {
      if (before == "#" && directive == "ifndef")
        guarded.insert(word);
      if (before == "#" && directive == "define" && says("define." + word))
        require(guarded.contains(word), "define." + word,
                fmt::format("{0} is swept, but {1} defines it too; put that line under #ifndef {0}", word,
                            kernel.file_name));
    }
  }

  void check_launch() const {
    const bool each = kernel.form == LaunchForm::each;
    require(kernel.has(Role::count) || !kernel.has(Role::first), "arguments",
            "a kernel that takes 'first' needs 'count' too");
    require(!each || !kernel.has(Role::first), "launch",
            "'launch = each' has no moving window; describe 'first' as a value of 0");
    require(each || !says("range"), "range", "'range' needs 'launch = each'");
    if (const auto& captured = kernel.captured)
      require(each || (captured->shape.dimensions() == 1 && captured->groups[1] * captured->groups[2] == 1),
              "captured", "a launch in several dimensions needs 'launch = each'");
  }
};

}  // namespace

void check_description(const Kernel& kernel, Mistakes& mistakes) {
  DescriptorRules rules{kernel, mistakes};
  rules.require(std::ranges::any_of(
                    kernel.arguments,
                    [&](const Argument& one) { return is_array(one.role) && !follows_launch(kernel, one); }),
                "arguments", "it lists no array; add, say, 'arguments = c:out, a:in, first, count'");
  rules.require(std::ranges::any_of(kernel.arguments, is_written, &Argument::role), "arguments",
                "a kernel with no output has its loads optimised away; give it an out array or 'partials'");
  rules.require(!kernel.bytes || !kernel.bytes_per_element, "bytes",
                "give 'bytes' or 'bytes-per-element', not both");
  rules.check_launch();
  rules.check_expressions();
  for (const Argument& argument : kernel.arguments)
    rules.check_argument(argument);
  rules.check_redefinitions();
}

void check_point(const Kernel& kernel, const Point& point) {
  Mistakes mistakes{kernel.descriptor};
  const Elements elements = elements_in(point.array, point.variant.type);
  for (const Argument& argument : kernel.arguments) {
    const DataType type = argument.type_in(point.variant);
    const auto check_file = [&](const DataFile& file) {
      if (const Bytes size = size_at(kernel, argument, point); size != file.size)
        throw InputError(fmt::format("{} holds {}, but {} has {}", printable(file.path.string()),
                                     counted(file.size.value / type.size().value, "element"), argument.name,
                                     with_commas(size.value / type.size().value)));
    };
    if (argument.length)
      mistakes.during(argument.name + ".length", [&] { size_at(kernel, argument, point); });
    if (argument.below)
      mistakes.during(argument.name + ".below",
                      [&] { std::ignore = argument.below->count(scope_of(kernel, point)); });
    if (argument.file)
      mistakes.during(argument.name + ".file", [&] { check_file(*argument.file); });
    if (argument.expected_file && (!follows_launch(kernel, argument) || is_captured(kernel, point)))
      mistakes.during(argument.name + ".expected", [&] { check_file(*argument.expected_file); });
    mistakes.during(argument.name + ".value", [&] { value_at(kernel, argument, point); });
    if (is_extent(argument.role) &&
        elements.real() >= std::exp2(8 * type.size().real() - (name(type.scalar).starts_with('u') ? 0 : 1)))
      mistakes.add("arguments", fmt::format("{} elements do not fit the {} {}; use a smaller --size",
                                            with_commas(elements.value), describe(type), argument.name));
  }
  if (kernel.bytes)
    mistakes.during("bytes", [&] { traffic(kernel, point, elements); });
  if (kernel.form == LaunchForm::each)
    mistakes.during("range", [&] {
      if (const Point whole = covering_point(kernel, point.variant, point.array, shape_of(point));
          whole != point)
        throw InputError(fmt::format("the range takes {} of {}, not {}", counted(whole.groups.value, "group"),
                                     describe(shape_of(point)), with_commas(point.groups.value)));
    });
  mistakes.throw_if_any();
}

}  // namespace clsweep
