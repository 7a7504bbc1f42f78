#pragma once
// A command's options as plain text, for the manual and the completion.

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace clsweep::cli {

struct OptionHelp {
  std::vector<std::string> spellings;      // "-o", "--output"
  std::optional<std::string> placeholder;  // A switch has none.
  std::string description;
};

std::vector<OptionHelp> option_help(const Command& command);

}  // namespace clsweep::cli
