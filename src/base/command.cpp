#include "base/command.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/errors.hpp"

namespace clsweep {

void reject_value(std::string_view option, std::string_view value, std::string_view expected) {
  throw InputError(fmt::format("--{} cannot be '{}'; give {}", option, printable(value), expected));
}

std::vector<std::string> Arguments::texts(std::string_view option) const {
  const auto found = values.find(option);
  return found == values.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view option) const {
  const auto all = texts(option);
  return all.empty() ? std::nullopt : std::optional{all.back()};
}

std::string Arguments::required(std::string_view option) const {
  if (const auto value = text(option))
    return *value;
  throw InputError(fmt::format("{0} needs --{1}; see 'clsweep {0} --help'", command, option));
}

std::optional<double> Arguments::positive(std::string_view option) const {
  const auto value = text(option);
  if (!value)
    return std::nullopt;
  if (const auto number = number_from<double>(*value); number > 0)
    return number;
  reject_value(option, *value, "a number above zero");
}

std::optional<std::uint64_t> Arguments::count(std::string_view option, std::uint64_t most) const {
  const auto value = text(option);
  if (!value)
    return std::nullopt;
  const auto number = number_from<double>(*value);
  if (number <= 0 || *number != std::floor(*number) || *number > static_cast<double>(most))
    reject_value(option, *value, "a whole number from 1 to " + with_commas(most));
  return static_cast<std::uint64_t>(*number);
}

std::optional<Share> Arguments::percent(std::string_view option) const {
  const auto value = text(option);
  if (!value)
    return std::nullopt;
  const auto number = number_from<double>(value->substr(0, value->size() - (value->ends_with('%') ? 1 : 0)));
  if (number <= 0 || *number > 100)
    reject_value(option, *value, "a percentage above 0 and up to 100");
  return Share{*number / 100};
}

Overwrite Arguments::overwrite() const {
  return has("force") ? Overwrite::allow : Overwrite::refuse;
}

const std::vector<std::filesystem::path>& Arguments::required_files() const {
  if (files.empty())
    throw InputError(fmt::format("{0} needs a CSV file; see 'clsweep {0} --help'", command));
  return files;
}

std::string Arguments::command_line() const {
  std::string line = "clsweep " + command;
  for (const std::string& word : words) {
    // A program's path and arguments may name its user, or hold a secret.
    if (word == "--" && !program.empty() && has("anonymous"))
      return line + " -- PROGRAM";
    line.append(" ").append(shell_word(word));
  }
  return line;
}

}  // namespace clsweep
