#pragma once

#include "base/command.hpp"
#include "views/report/study.hpp"

namespace clsweep {

// Each is defined in the file of its name.
Command profile_command(const Studies& studies);
Command devices_command();
Command manual_command();
Command completion_command();

// `profile --archive`.
Outcome archive_device(const Arguments& arguments);

// In the order of the help text.
std::vector<Command> all_commands();
// An InputError if there is none.
Command command_named(std::string_view word);

// The command's own options and --help.
Options options_of(const Command& command);

// `words` follow the command's name. A command with a --config option also reads that INI file; the command
// line wins over it.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string help_text(const Command& command);

}  // namespace clsweep
