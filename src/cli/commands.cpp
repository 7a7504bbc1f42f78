#include "cli/commands.hpp"

namespace clsweep::cli {

std::vector<Command> all_commands() {
  return {
      profile_command(), devices_command(), sweep_command(),  analyze_command(),    plot_command(),
      report_command(),  compare_command(), tune_command(),   recommend_command(),  memory_command(),
      offload_command(), fleet_command(),   manual_command(), completion_command(),
  };
}

}  // namespace clsweep::cli
