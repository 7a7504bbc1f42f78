#pragma once

#include "curves/study.hpp"

namespace clsweep {

// Each is defined in the file of its name.
Command profile_command(const Studies& studies);
Command devices_command();
Command manual_command();
Command completion_command();

// In the order of the help text.
std::vector<Command> all_commands();

}  // namespace clsweep
