#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options.hpp>

#include "base/errors.hpp"
#include "base/list.hpp"
#include "kernel/kernel.hpp"

namespace clsweep {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string identifier(std::string_view text) {
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0 ||
      !std::ranges::all_of(text, is_word_letter))
    throw InputError(fmt::format("'{}' is not a name in OpenCL C", printable(text)));
  return std::string{text};
}

// `a:in` is an array; `count` alone names its own role.
std::vector<Argument> parse_kernel_arguments(std::string_view text) {
  std::vector<Argument> arguments;
  for (const std::string& item : split(text, ",")) {
    const auto parts = split(item, ":");
    const auto role = from_name<Role>(parts.back());
    if (!role || parts.size() > 2 || (is_array(*role) && parts.size() == 1))
      throw InputError(
          fmt::format("the argument '{}' has no role; write NAME:in, NAME:out or NAME:inout for an array, "
                      "or one of partials, scratch, first, count, length",
                      printable(item)));
    const std::string argument = identifier(parts.front());
    constexpr std::array reserved{"i", "first", "count", "run", "length", "real"};
    if (is_array(*role) &&
        std::ranges::count(reserved, argument) + std::ranges::count(arguments, argument, &Argument::name) > 0)
      throw InputError(fmt::format("the name '{}' is taken; give that array another one here", argument));
    arguments.push_back({argument, *role});
  }
  return arguments;
}

// Values go into a macro and into the CSV's hints, so each is one plain word or number.
Definition parse_definition(std::string_view macro, std::string_view text) {
  Definition definition{identifier(macro), {}};
  for (const std::string& item : split(text, ",")) {
    if (item.find("..") != std::string::npos) {
      for (const std::uint64_t value : parse_counts("kernel-file", item, 1ULL << 48))
        definition.values.push_back(std::to_string(value));
      continue;
    }
    const auto plain = [](char letter) { return is_word_letter(letter) || letter == '.' || letter == '-'; };
    if (item.empty() || !std::ranges::all_of(item, plain))
      throw InputError(
          fmt::format("the value '{}' of {} is not a single word or number", printable(item), macro));
    definition.values.push_back(item);
  }
  return definition;
}

Share parse_tolerance(std::string_view text) {
  const double tolerance = number_from<double>(text).value_or(-1);
  if (tolerance < 0 || tolerance >= 1)
    throw InputError(
        fmt::format("the tolerance '{}' is not a number from 0 to below 1, such as 1e-6", printable(text)));
  return Share{tolerance};
}

void apply_setting(Kernel& kernel, const std::string& key, const std::string& value) {
  if (key == "kernel") {
    kernel.entry = identifier(value);
    kernel.name = lower_case(kernel.entry);  // As it reads back from a CSV.
  } else if (key == "arguments") {
    kernel.arguments = parse_kernel_arguments(value);
  } else if (key == "type") {
    kernel.type = from_name<ElementType>(value);
    if (!kernel.type)
      throw InputError(
          fmt::format("the type '{}' is not one of {}", printable(value), all_names<ElementType>()));
  } else if (key == "bytes-per-element") {
    const auto counts = parse_counts("kernel-file", value, 4096);
    if (counts.size() != 1)
      throw InputError("bytes-per-element is one number");
    kernel.bytes_per_element = Bytes{counts.front()};
  } else if (key == "expect") {
    kernel.expected = value.substr(0, value.find(';'));
  } else if (key == "reference") {
    kernel.reference = identifier(value);
  } else if (key == "tolerance") {
    kernel.tolerance = parse_tolerance(value);
  } else {
    throw InputError(
        fmt::format("unknown key '{}'; the keys are kernel, arguments, type, bytes-per-element, expect, "
                    "reference and tolerance, and any under [define]",
                    printable(key)));
  }
}

void validate(const Kernel& kernel) {
  const auto require = [](bool holds, const char* otherwise) {
    if (!holds)
      throw InputError(otherwise);
  };
  const std::size_t written = kernel.count(Role::out) + kernel.count(Role::inout);
  require(!kernel.name.empty(), "it names no kernel; add 'kernel = NAME'");
  require(kernel.has(Role::in) || written > 0,
          "it lists no array; add, say, 'arguments = c:out, a:in, first, count'");
  require(written <= 1, "a kernel may write only one array");
  require(written == 1 || kernel.has(Role::partials),
          "a kernel with no output has its loads optimised away; give it an out array or 'partials'");
  require(kernel.has(Role::count) || !kernel.has(Role::first),
          "a kernel that takes 'first' needs 'count' too");
  require(kernel.expected.empty() || kernel.reference.empty(), "give 'expect' or 'reference', not both");
  require(written == 1 || !kernel.is_checked(),
          "'expect' and 'reference' need an out or inout array to check");
}

// The source's own value would win, and every row would measure the same code under another label.
void refuse_redefinitions(const Kernel& kernel) {
  std::istringstream words{boost::replace_all_copy(kernel.source, "#", " # ")};
  std::set<std::string> guarded;
  for (std::string before, directive, word; words >> word; before = std::exchange(directive, word)) {
    if (before == "#" && directive == "ifndef")
      guarded.insert(word);
    if (before == "#" && directive == "define" && !guarded.contains(word) &&
        std::ranges::count(kernel.definitions, word, &Definition::name) > 0)
      throw InputError(fmt::format("{0} is swept, but {1} defines it too; put that line under #ifndef {0}",
                                   word, kernel.file_name));
  }
}

}  // namespace

Kernel user_kernel(const TextFile& source, const TextFile& descriptor) {
  Kernel kernel{.author = Author::user,
                .file_name = source.name,
                .source = std::string{without_byte_order_mark(source.text)},
                .takes_variants = source.text.find("#include \"stream.cl\"") != std::string::npos,
                .tolerance = Share{1e-6}};
  namespace po = boost::program_options;
  try {
    std::istringstream stream{plain_ini(descriptor.text)};
    std::map<std::string, int> seen;
    for (const po::option& entry : po::parse_config_file(stream, po::options_description{}, true).options) {
      constexpr std::string_view section = "define.";
      const std::string key = lower_case(entry.string_key);
      const bool is_macro = key.starts_with(section);
      if (++seen[is_macro ? entry.string_key : key] > 1)
        throw InputError(fmt::format("'{}' is given twice", printable(entry.string_key)));
      if (is_macro)
        kernel.definitions.push_back(
            parse_definition(entry.string_key.substr(section.size()), entry.value.at(0)));
      else
        apply_setting(kernel, key, entry.value.at(0));
    }
    validate(kernel);
    refuse_redefinitions(kernel);
  } catch (const po::error& error) {
    throw InputError(fmt::format("{}: {}; write each line as KEY = VALUE", descriptor.name, error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", descriptor.name, error.what()));
  }
  return kernel;
}

}  // namespace clsweep
