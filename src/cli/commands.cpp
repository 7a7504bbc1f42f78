#include "cli/commands.hpp"

namespace clsweep::cli {

std::vector<Command> all_commands() {
  return {
      devices_command(), sweep_command(),   plot_command(),   report_command(),     tune_command(),
      memory_command(),  offload_command(), manual_command(), completion_command(),
  };
}

}  // namespace clsweep::cli
