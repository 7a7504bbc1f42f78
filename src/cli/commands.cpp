#include "cli/commands.hpp"

namespace clsweep::cli {

std::vector<Command> all_commands() {
  return {
      devices_command(),
      manual_command(),
      completion_command(),
  };
}

}  // namespace clsweep::cli
