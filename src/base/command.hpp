#pragma once
// A command is data: its help, manual page and shell completion all come from this description.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/names.hpp"
#include "base/units.hpp"

namespace clsweep {

[[noreturn]] void reject_value(std::string_view option, std::string_view value, std::string_view expected);

template <Named E>
E parse_choice(std::string_view option, std::string_view value) {
  if (const auto choice = from_name<E>(value))
    return *choice;
  reject_value(option, value, "one of " + all_names<E>());
}

// A parsed command line. A value that cannot be converted is an InputError that names the option.
struct Arguments {
  std::string command;
  std::vector<std::string> words;  // As typed, after the command.
  std::vector<std::filesystem::path> files;
  std::vector<std::string> program;  // What follows `--`, for a command that runs one.
  std::map<std::string, std::vector<std::string>, std::less<>> values;  // A switch has none.

  [[nodiscard]] bool has(std::string_view option) const { return values.contains(option); }
  [[nodiscard]] std::vector<std::string> texts(std::string_view option) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view option) const;
  [[nodiscard]] std::string required(std::string_view option) const;
  // A finite number above zero.
  [[nodiscard]] std::optional<double> positive(std::string_view option) const;
  // A whole number from 1 to `most`; 1e9 is one too.
  [[nodiscard]] std::optional<std::uint64_t> count(std::string_view option, std::uint64_t most) const;
  // Typed as a percentage above 0 and up to 100.
  [[nodiscard]] std::optional<Share> percent(std::string_view option) const;
  // What --force says.
  [[nodiscard]] Overwrite overwrite() const;
  // The FILE arguments; an InputError if there are none.
  [[nodiscard]] const std::vector<std::filesystem::path>& required_files() const;

  template <Named E>
  [[nodiscard]] std::optional<E> choice(std::string_view option) const {
    const auto value = text(option);
    return value ? std::optional{parse_choice<E>(option, *value)} : std::nullopt;
  }

  // The command as it could be pasted into a shell.
  [[nodiscard]] std::string command_line() const;
};

enum class Repetition { once, repeatable };

struct Option {
  std::string names;        // "output,o"
  std::string placeholder;  // A switch has none. One such as `man|markdown` lists the values.
  std::string help;
  Repetition repetition = Repetition::once;
  std::string_view heading;  // Empty for a command's own options.

  // "-o", "--output"
  [[nodiscard]] std::vector<std::string> spellings() const {
    const std::vector<std::string> parts = split(names, ",");
    return parts.size() == 1 ? std::vector{"--" + names} : std::vector{"-" + parts[1], "--" + parts[0]};
  }
};

// The options that several commands share.
inline const Option json_option{"json", "", "Print JSON"};
inline const Option threshold_option{"threshold", "PERCENT",
                                     "The share of the peak that counts as saturated (default: 90)"};

using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// A heading names the same options in every command that has it, so the manual gives them once.
inline Options under_heading(std::string_view heading, Options options) {
  for (Option& option : options)
    option.heading = heading;
  return options;
}

struct Command {
  std::string_view name;
  std::string_view synopsis;  // What follows the name: "FILE... -o OUT".
  std::string_view summary;   // One line.
  std::string_view details;   // Sentences that follow it in the command's own help.
  std::vector<std::string_view> examples;
  bool takes_files = false;
  bool takes_program = false;
  Options options;
  std::function<Outcome(const Arguments&)> run;
};

}  // namespace clsweep
