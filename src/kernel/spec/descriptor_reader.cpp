#include "kernel/spec/descriptor.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <numeric>

#include <fmt/format.h>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string.hpp>

#include "base/errors.hpp"
#include "base/list.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_arguments = 256;

struct Setting {
  std::string section;
  std::string key;
  std::string value;

  [[nodiscard]] std::string path() const { return section.empty() ? key : section + "." + key; }
};

std::string identifier(std::string_view text) {
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0 ||
      !std::ranges::all_of(text, is_word_letter))
    throw InputError(fmt::format("'{}' is not a name in OpenCL C", printable(text)));
  return std::string{text};
}

template <Named E>
E one_of(std::string_view text) {
  if (const auto choice = from_name<E>(text))
    return *choice;
  throw InputError(fmt::format("'{}' is not one of {}", printable(text), all_names<E>()));
}

// Parted by the commas outside brackets.
std::vector<std::string> items_of(std::string text) {
  int depth = 0;
  for (char& letter : text) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    letter = letter == ',' && depth == 0 ? '\n' : letter;
  }
  return split(text, "\n");
}

std::vector<Expression> expressions(const std::vector<std::string>& texts) {
  return std::vector<Expression>(texts.begin(), texts.end());
}

// A macro among the options may have a # of its own, as in -DJOIN(a,b)=a##b.
std::string without_comment(const std::string& line) {
  if (!equal_ignoring_case(split(line, "=").front(), "options"))
    return split(line, "#").front();
  return std::string{trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))))};
}

// Boost's reader of INI files knows no line numbers, and stops at the first mistake.
std::vector<Setting> read_settings(std::string_view text, DescriptorPlace& place, Mistakes& mistakes) {
  std::vector<Setting> settings;
  std::string section;
  std::size_t number = 0;
  for (const std::string& whole_line : split(plain_ini(text), "\n")) {
    ++number;
    const std::string line = without_comment(whole_line);
    const std::size_t sign = line.find('=');
    if (line.starts_with('[') && line.ends_with(']')) {
      section = trimmed(line.substr(1, line.size() - 2));
      section = equal_ignoring_case(section, "define") ? "define" : section;
      place.lines.emplace(section + ".", number);
    } else if (sign != std::string::npos) {
      Setting setting{section, split(line, "=").front(), std::string{trimmed(line.substr(sign + 1))}};
      if (const auto parts = split(setting.key, "."); section.empty() && parts.size() == 2)
        setting = {equal_ignoring_case(parts[0], "define") ? "define" : parts[0], parts[1], setting.value};
      if (setting.section != "define")
        setting.key = lower_case(setting.key);
      if (setting.key != "options")
        setting.value = split(setting.value, ";").front();
      if (!place.lines.emplace(setting.path(), number).second)
        mistakes.add(number, fmt::format("'{}' is given twice", printable(setting.key)));
      else if (setting.value == "?")
        mistakes.add(number, fmt::format("fill in '{}'", printable(setting.key)));
      else
        settings.push_back(setting);
    } else if (!line.empty()) {
      mistakes.add(number, "write each line as KEY = VALUE");
    }
  }
  return settings;
}

// `a:in` is an array; `count` alone names its own role.
Argument parse_argument(const std::string& item, const std::vector<Argument>& earlier) {
  const auto parts = split(item, ":");
  const auto role = from_name<Role>(parts.back());
  if (!role || parts.size() > 2 || ((is_array(*role) || role == Role::value) && parts.size() == 1))
    throw InputError(fmt::format(
        "the argument '{}' has no role; write NAME:in, NAME:out or NAME:inout for an array, "
        "NAME:value for a value, or one of partials, scratch, first, count, length, sampler, null",
        printable(item)));
  const std::string argument = identifier(parts.front());
  if (parts.size() == 2 && std::ranges::count(earlier, argument, &Argument::name) > 0)
    throw InputError(fmt::format("the name '{}' is taken; give that argument another one here", argument));
  return {argument, *role};
}

// Swept values go into a macro and into the CSV's hints, so each is one plain word or number.
void add_macro(Descriptor& descriptor, const std::string& macro, const std::string& text) {
  const auto plain = [](char letter) { return is_word_letter(letter) || letter == '.' || letter == '-'; };
  if (items_of(text).size() == 1 && text.find("..") == std::string::npos &&
      (!std::ranges::all_of(text, plain) || text == "elements" ||
       std::ranges::count(launch_names, text) > 0)) {
    descriptor.tied_macros.push_back({identifier(macro), Expression{text}});
    return;
  }
  Definition definition{identifier(macro), {}};
  for (const std::string& item : split(text, ",")) {
    if (item.find("..") != std::string::npos)
      for (const std::uint64_t value : parse_counts("kernel-file", item, 1ULL << 48))
        definition.values.push_back(std::to_string(value));
    else if (!item.empty() && std::ranges::all_of(item, plain))
      definition.values.push_back(item);
    else
      throw InputError(
          fmt::format("the value '{}' of {} is not a single word or number", printable(item), macro));
    if (definition.values.size() > max_points)
      throw InputError(fmt::format("{} has over {} values", macro, with_commas(max_points)));
  }
  descriptor.definitions.push_back(definition);
}

// 4096x4096, or with blanks round the x where the sides are arithmetic.
std::vector<Expression> parse_range(const std::string& text) {
  const bool only_numbers = text.find_first_not_of("0123456789xX \t") == std::string::npos;
  const auto sides =
      only_numbers ? split(text, "xX") : split(boost::ireplace_all_copy(text, " x ", "\n"), "\n");
  if (sides.size() > Grid{}.size())
    throw InputError("a range has at most three dimensions");
  return expressions(sides);
}

std::vector<std::uint64_t> parse_sides(const std::string& text, std::uint64_t least,
                                       std::string_view example) {
  std::vector<std::uint64_t> sides;
  for (const std::string& side : split(boost::replace_all_copy(text, "×", "x"), "xX")) {
    const auto number = number_from<std::uint64_t>(side);
    if (!number || *number < least || *number > 1ULL << 48 || sides.size() == Grid{}.size())
      throw InputError(
          fmt::format("write up to three whole numbers from {} to 2^48, as '{}'", least, example));
    sides.push_back(*number);
  }
  return sides;
}

void read_image_key(Argument& argument, const std::string& key, const std::string& value) {
  Image& image = argument.image ? *argument.image : argument.image.emplace();
  if (key == "format") {
    image.format = texel_format_from(value);
    argument.type = image.format.texel();
    return;
  }
  const std::vector<std::uint64_t> sides = parse_sides(value, 1, "image = 1920 x 1080");
  if (std::accumulate(sides.begin(), sides.end(), 1.0, std::multiplies<double>{}) > 0x1p48)
    throw InputError("the image has over 2^48 texels");
  image.sides = sides;
}

CapturedLaunch parse_captured(const std::string& text) {
  const auto halves = split(boost::ireplace_all_copy(text, " of ", "\n"), "\n");
  const auto shape = shape_from(halves.back());
  if (halves.size() != 2 || !shape)
    throw InputError("write it as 'captured = 128 of 256' or 'captured = 64x64 of 16x16'");
  CapturedLaunch launch{{1, 1, 1}, *shape};
  double all = shape->size().real();
  for (std::size_t i = 0; const Expression& side : parse_range(halves.front()))
    all *= static_cast<double>(launch.groups[i++] = side.count({}));
  if (all > 0x1p48)
    throw InputError("the captured launch has over 2^48 work-items");
  return launch;
}

void read_bytes(Descriptor& descriptor, std::string_view text) {
  constexpr std::string_view estimated = "estimated";
  descriptor.bytes_are_estimated = boost::istarts_with(text, estimated);
  text.remove_prefix(descriptor.bytes_are_estimated ? estimated.size() : 0);
  if (!descriptor.bytes_are_estimated || !text.empty())
    descriptor.bytes.emplace(text);
}

void read_value(Argument& argument, std::string text) {
  if (constexpr std::string_view prefix = "hex:"; boost::istarts_with(text, prefix)) {
    text = boost::erase_all_copy(text.substr(prefix.size()), " ");
    if (text.empty() || text.size() % 2 != 0 || !boost::all(text, boost::is_xdigit(std::locale::classic())))
      throw InputError("after 'hex:' give two hexadecimal digits for each byte, the lowest address first");
    argument.raw_value = boost::algorithm::unhex(text);
  } else {
    argument.value = expressions(items_of(text));
  }
}

struct DescriptorReader {
  Descriptor& descriptor;
  Mistakes& mistakes;
  std::optional<Fold> fold;
  std::string expect;
  bool arguments_are_known = false;

  void read_arguments(const std::string& text) {
    const auto items = split(text, ",");
    if (items.size() > most_arguments)
      throw InputError(fmt::format("a kernel may have at most {} arguments", most_arguments));
    for (const std::string& item : items)
      mistakes.during("arguments",
                      [&] { descriptor.arguments.push_back(parse_argument(item, descriptor.arguments)); });
    arguments_are_known = descriptor.arguments.size() == items.size();
  }

  void apply(const std::string& key, const std::string& value) {
    if (key == "kernel") {
      descriptor.entry = identifier(value);
    } else if (key == "arguments") {
      read_arguments(value);
    } else if (key == "type") {
      descriptor.type = one_of<ElementType>(value);
    } else if (key == "bytes-per-element") {
      const auto counts = parse_counts("kernel-file", value, 4096);
      if (counts.size() != 1)
        throw InputError("bytes-per-element is one number");
      descriptor.bytes_per_element = Bytes{counts.front()};
    } else if (key == "expect") {
      expect = value;
    } else if (key == "reference") {
      descriptor.reference = identifier(value);
    } else if (key == "tolerance") {
      descriptor.tolerance = Share{number_from<double>(value).value_or(-1)};
      if (descriptor.tolerance < Share{0} || descriptor.tolerance >= Share{1})
        throw InputError(fmt::format("the tolerance '{}' is not a number from 0 to below 1, such as 1e-6",
                                     printable(value)));
    } else if (key == "launch") {
      descriptor.form = one_of<LaunchForm>(value);
    } else if (key == "range") {
      descriptor.range = parse_range(value);
    } else if (key == "offset") {
      descriptor.offset = parse_sides(value, 0, "offset = 16 x 0");
    } else if (key == "options") {
      descriptor.options = value;
    } else if (key == "bytes") {
      read_bytes(descriptor, value);
    } else if (key == "fold") {
      fold = one_of<Fold>(value);
    } else if (key == "require") {
      descriptor.requirements = expressions(items_of(value));
    } else if (key == "changes-result") {
      descriptor.result_macros = texts_of(split(value, ","), identifier);
    } else if (key == "captured") {
      descriptor.captured = parse_captured(value);
    } else {
      throw InputError(fmt::format(
          "unknown key '{}'; the keys are kernel, arguments, launch, range, offset, options, bytes, "
          "bytes-per-element, fold, require, captured, expect, reference, tolerance, type and "
          "changes-result, and those of [define] and of an argument's section",
          printable(key)));
    }
  }

  void apply(Argument& argument, const std::string& key, const std::string& value) const {
    const Role role = argument.role;
    const auto is = [&](std::string_view known, bool fits_role) {
      if (key == known && !fits_role)
        throw InputError(
            fmt::format("{} has the role '{}', which takes no '{}'", argument.name, name(role), key));
      return key == known;
    };
    const auto data = [&] {
      return open_data_file(std::filesystem::path{descriptor.place.file_name}.parent_path() /
                            boost::trim_copy_if(value, boost::is_any_of("\"'")));
    };
    if (key == "value" && role == Role::sampler)
      argument.sampler = sampler_from(value);
    else if (is("value", role == Role::value))
      read_value(argument, value);
    else if (is("image", is_array(role)) || is("format", is_array(role)))
      read_image_key(argument, key, value);
    else if (is("length", is_buffer(role) || role == Role::scratch))
      argument.length.emplace(value);
    else if (is("file", is_array(role)))
      argument.file = data();
    else if (is("expected", is_written(role)))
      argument.expected_file = data();
    else if (is("below", is_array(role)))
      argument.below.emplace(value);
    else if (is("same", is_buffer(role)))
      argument.same = identifier(value);
    else if (is("expect", is_array(role) && is_written(role)))
      argument.expect = value;
    else if (is("fold", is_written(role)))
      argument.fold = one_of<Fold>(value);
    else if (key != "type")
      throw InputError(fmt::format(
          "unknown key '{}' in [{}]; a section has value, file, length, type, image, format, below, "
          "same, expect, expected and fold, and other keys go above the first section",
          printable(key), argument.name));
    else if (argument.type = data_type_from(lower_case(value)); !argument.type)
      throw InputError(fmt::format("the type '{}' is not one of {}, or a vector such as float4",
                                   printable(value), all_names<ElementType>()));
  }

  void apply(const Setting& setting) {
    const auto argument = std::ranges::find(descriptor.arguments, setting.section, &Argument::name);
    if (setting.section.empty())
      apply(setting.key, setting.value);
    else if (setting.section == "define")
      add_macro(descriptor, setting.key, setting.value);
    else if (argument != descriptor.arguments.end())
      apply(*argument, setting.key, setting.value);
    else if (arguments_are_known)
      throw InputError(fmt::format("[{}] is not in 'arguments'", printable(setting.section)));
  }

  // One buffer under two names does all that both do.
  void join_same_buffers() {
    for (Argument& alias : descriptor.arguments) {
      const auto owner = std::ranges::find(descriptor.arguments, alias.same, &Argument::name);
      if (alias.same.empty() || owner == descriptor.arguments.end() || !owner->owns_buffer())
        continue;
      if (!alias.image)
        alias.image = owner->image;
      if (owner->role != alias.role && is_array(owner->role))
        owner->role = Role::inout;
      if (alias.expected_file)
        owner->expected_file = std::exchange(alias.expected_file, std::nullopt);
      if (!alias.expect.empty())
        owner->expect = std::exchange(alias.expect, "");
    }
  }

  // Unless it says otherwise, a kernel has a work-item for each texel that it writes.
  void cover_the_first_image() {
    const auto output = descriptor.output();
    if (!output || !output->image || descriptor.captured)
      return;
    if (!descriptor.place.lines.contains("launch") && !descriptor.has(Role::first))
      descriptor.form = LaunchForm::each;
    if (descriptor.form == LaunchForm::each && descriptor.range.empty())
      for (const std::uint64_t side : output->image->sides)
        descriptor.range.emplace_back(std::to_string(side));
  }

  void hand_down_keys() {
    std::vector<Argument*> arrays;
    std::vector<Argument*> partials;
    for (Argument& argument : descriptor.arguments)
      if (argument.owns_buffer() && is_written(argument.role))
        (follows_launch(descriptor, argument) ? partials : arrays).push_back(&argument);
    if (!expect.empty() && arrays.size() != 1)
      mistakes.add("expect",
                   "'expect' needs one out or inout array to check; with several, put it in each "
                   "one's section");
    else if (!expect.empty())
      arrays.front()->expect = expect;
    if (fold && partials.empty() && arrays.size() != 1)
      mistakes.add("fold", "'fold' needs partials, or an output whose length follows 'groups'");
    for (Argument* argument : partials.empty() ? arrays : partials)
      argument->fold = argument->fold ? argument->fold : fold;
  }
};

}  // namespace

Descriptor read_descriptor(const TextFile& file, std::string_view inferred) {
  Descriptor descriptor{.place = {file.name, {}, file.text, std::string{inferred}}};
  Mistakes mistakes{descriptor.place};
  DescriptorReader reader{descriptor, mistakes};
  std::vector<Setting> settings;
  mistakes.during("", [&] { settings = read_settings(file.text, descriptor.place, mistakes); });
  DescriptorPlace nowhere;
  for (const Setting& setting : read_settings(inferred, nowhere, mistakes))
    if (descriptor.place.lines.emplace(setting.path(), 0).second)
      settings.push_back(setting);
  std::ranges::stable_sort(settings, {}, [](const Setting& one) { return !one.section.empty(); });
  for (const Setting& setting : settings)
    mistakes.during(setting.path(), [&] { reader.apply(setting); });
  if (descriptor.place.lines.contains("arguments") && !descriptor.place.lines.contains("kernel"))
    mistakes.add("", "it names no kernel; add 'kernel = NAME'");
  if (reader.arguments_are_known) {
    reader.join_same_buffers();
    reader.cover_the_first_image();
    reader.hand_down_keys();
    check_descriptor(descriptor, mistakes);
  }
  mistakes.throw_if_any();
  if (descriptor.captured && descriptor.form == LaunchForm::each && descriptor.range.empty())
    for (std::size_t i = 0; i < descriptor.captured->dimensions(); ++i)
      descriptor.range.emplace_back(
          std::to_string(descriptor.captured->groups[i] * descriptor.captured->shape.sides[i]));
  return descriptor;
}

}  // namespace clsweep
