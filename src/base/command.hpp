#pragma once

// A command is data: its help, manual page and shell completion all come from this description.

#include <functional>

#include "base/arguments.hpp"
#include "base/errors.hpp"

namespace clsweep {

enum class Repetition { once, repeatable };

struct Option {
  std::string names;        // "output,o"
  std::string placeholder;  // A switch has none. One such as `man|markdown` lists the values.
  std::string help;
  Repetition repetition = Repetition::once;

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

struct Command {
  std::string_view name;
  std::string_view synopsis;  // What follows the name: "FILE... -o OUT".
  std::string_view summary;   // One line.
  std::vector<std::string_view> examples;
  bool takes_files = false;
  bool takes_program = false;
  Options options;
  std::function<Outcome(const Arguments&)> run;
};

}  // namespace clsweep
