#include "cli/exit_code.hpp"

#include <cstdlib>

#include "cli/console.hpp"

namespace clsweep::cli {

void abandon_hung_device(std::string_view message) {
  print_error(message);
  std::_Exit(static_cast<int>(ExitCode::device_failed));  // The driver's exit handlers would hang too.
}

}  // namespace clsweep::cli
