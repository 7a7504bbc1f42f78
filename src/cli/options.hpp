#pragma once

#include "base/command.hpp"

namespace clsweep {

// The command's own options and --help.
Options options_of(const Command& command);

// `words` follow the command's name. A command with a --config option also reads that INI file; the command
// line wins over it.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string help_text(const Command& command);

}  // namespace clsweep
