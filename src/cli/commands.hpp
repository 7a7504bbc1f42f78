#pragma once

#include <vector>

#include "cli/command.hpp"

namespace clsweep::cli {

// Each is defined in the file of its name.
Command profile_command();
Command devices_command();
Command sweep_command();
Command analyze_command();
Command plot_command();
Command report_command();
Command compare_command();
Command tune_command();
Command recommend_command();
Command memory_command();
Command offload_command();
Command fleet_command();
Command manual_command();
Command completion_command();

// In the order of the help text.
std::vector<Command> all_commands();

}  // namespace clsweep::cli
