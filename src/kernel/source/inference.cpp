#include "kernel/source/inference.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"

namespace clsweep {
namespace {

bool is_integer(const Parameter& parameter) {
  return parameter.space == Space::private_ && parameter.type && parameter.type->lanes == 1 &&
         !is_floating(parameter.type->scalar);
}

struct Drafter {
  const KernelReading& reading;
  const Descriptor& given;
  std::map<std::string, std::string> sections;
  std::vector<std::string> questions;

  [[nodiscard]] bool says(const std::string& section, const std::string& key) const {
    return given.place.lines.contains(section.empty() ? key : section + "." + key);
  }

  void ask(const std::string& section, const std::string& key, const std::string& question) {
    if (says(section, key))
      return;
    sections[section] += fmt::format("{} = ?  # {}\n", key, question);
    questions.push_back(fmt::format("{}{}: {}", section.empty() ? "" : "[" + section + "] ", key, question));
  }

  [[nodiscard]] bool takes_a_window() const {
    return std::ranges::count_if(reading.parameters,
                                 [](const Parameter& one) {
                                   return is_integer(one) && (one.name == "first" || one.name == "count");
                                 }) == 2 &&
           reading.launch.asks_for_its_size && !says("first", "value") && !says("count", "value");
  }

  // Of the elements of its arrays, where they agree.
  [[nodiscard]] std::optional<std::uint64_t> lanes() const {
    std::set<std::uint64_t> all;
    for (const ArrayUse& array : reading.arrays)
      if (const auto& type = array.parameter ? reading.parameters[*array.parameter].type : std::nullopt;
          type && array.space != Space::local && !array.is_indexed_by_group)
        all.insert(type->is_struct() ? 1 : type->lanes);
    return all.size() == 1 ? std::optional{*all.begin()} : std::nullopt;
  }

  // The only integer, if it bounds an index.
  [[nodiscard]] bool is_the_length(std::size_t index) const {
    return is_integer(reading.parameters[index]) &&
           std::ranges::count_if(reading.parameters, is_integer) == 1 &&
           std::ranges::count(reading.bounds, index) > 0 && reading.launch.dimensions == 1 && lanes() &&
           std::ranges::none_of(reading.arrays, &ArrayUse::is_image) &&
           !says(reading.parameters[index].name, "value");
  }

  Role role_of_value(std::size_t index) {
    const Parameter& value = reading.parameters[index];
    if (value.is_sampler()) {
      ask(value.name, "value", "a sampler, as CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR");
      return Role::sampler;
    }
    if (const auto role = from_name<Role>(value.name);
        role && is_extent(*role) && is_integer(value) && takes_a_window())
      return *role;
    if (!is_the_length(index))
      ask(value.name, "value",
          "of type " + value.spelling + (is_integer(value) ? ", as 1000 or elements" : ""));
    else if (lanes() == 1U)
      return Role::length;
    else
      sections[value.name] += fmt::format("value = elements / {}\n", lanes().value_or(1));
    return Role::value;
  }

  void ask_for_image(const Parameter& image) {
    if (says(image.name, "same"))
      return;
    const ImageKind kind = image_kind_of(image.spelling).value_or(ImageKind::plane);
    constexpr std::array examples{"4096", "1920 x 1080", "256 x 256 x 64"};
    ask(image.name, "image",
        fmt::format("its sides{}, as {}", has_layers(kind) ? " and layers" : "",
                    examples.at(side_count(kind) - 1)));
    ask(image.name, "format", "its channels' order and type, as RGBA unorm_int8 or R float");
  }

  // Its sides are then the range.
  [[nodiscard]] bool writes_an_image_first() const {
    const auto first = std::ranges::find_if(reading.arrays, [](const ArrayUse& array) {
      return array.may_be_written && array.space != Space::local;
    });
    return first != reading.arrays.end() && first->is_image;
  }

  Role role_of_array(std::size_t number, bool is_only_written, bool needs_length) {
    const ArrayUse& array = reading.arrays[number];
    if (array.space == Space::local) {
      ask(array.name, "length", "its elements, as group_size");
      return Role::scratch;
    }
    if (array.is_indexed_by_group && !array.may_be_read && !says(array.name, "length")) {
      if (!says(array.name, "fold"))
        ask("", "fold", fmt::format("how the results in {} combine: sum, max or min", array.name));
      return Role::partials;
    }
    const auto& type = reading.parameters[array.parameter.value_or(0)].type;
    if (array.is_image)
      ask_for_image(reading.parameters[array.parameter.value_or(0)]);
    else if ((reading.steering >> number & 1) != 0 && type && !is_floating(type->scalar) &&
             given.place.text.empty())
      ask(array.name, "file",
          "its data, as .npy or raw, since it gives indices; or drop this line if random ones will do");
    else if (needs_length && given.place.text.empty())
      ask(array.name, "length", "its elements, as 1000000 or elements / 32");
    return !array.may_be_written ? Role::in : array.may_be_read && !is_only_written ? Role::inout : Role::out;
  }
};

}  // namespace

Draft draft_descriptor(const KernelReading& reading, const Descriptor& given,
                       const std::set<std::string>& only_written) {
  Drafter drafter{reading, given};
  const bool takes_any = reading.launch.asks_for_its_size && reading.launch.dimensions == 1;
  drafter.sections[""] = takes_any ? "launch = any\n" : "launch = each\n";
  std::vector<Role> roles(reading.parameters.size());
  for (std::size_t i = 0; i < roles.size(); ++i)
    if (reading.parameters[i].space == Space::private_)
      roles[i] = drafter.role_of_value(i);
  // Where the user's own values bound the work, the arrays' sizes do not tell how much there is.
  const bool has_own_bounds = std::ranges::any_of(
      reading.bounds, [&](std::size_t i) { return roles[i] == Role::value && !drafter.is_the_length(i); });
  const bool needs_range = !takes_any && (reading.launch.dimensions > 1 || has_own_bounds) &&
                           (!drafter.says("", "launch") || given.form == LaunchForm::each);
  if (needs_range && !given.captured && !drafter.writes_an_image_first())
    drafter.ask(
        "", "range",
        reading.launch.dimensions > 1 ? "the work-items, as 4096 x 4096" : "the work-items, as 1000000");
  for (std::size_t i = 0; i < reading.arrays.size(); ++i)
    if (const ArrayUse& array = reading.arrays[i]; array.parameter)
      roles[*array.parameter] = drafter.role_of_array(i, only_written.contains(array.name), needs_range);
  std::vector<std::string> arguments;
  arguments.reserve(reading.parameters.size());
  for (const Parameter& parameter : reading.parameters)
    arguments.push_back(fmt::format("{}:{}", parameter.name, name(roles[arguments.size()])));
  std::string text = fmt::format("kernel = {}\narguments = {}\n", given.entry, join(arguments, ", "));
  for (const auto& [section, lines] : drafter.sections)
    text += section.empty() ? lines : fmt::format("[{}]\n{}", section, lines);
  return {text, drafter.questions};
}

}  // namespace clsweep
