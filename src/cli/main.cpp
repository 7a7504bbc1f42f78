#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/exit_code.hpp"
#include "core/errors.hpp"
#include "core/version.hpp"

namespace clsweep::cli {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "clsweep measures the memory bandwidth of OpenCL devices by workgroup count and size.\n\n"
      "Usage: clsweep COMMAND [OPTIONS]\n\n";
  for (const Command& command : commands)
    text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  return text + "\nStart with 'clsweep profile'. 'clsweep COMMAND --help' gives options and examples.\n";
}

Outcome dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty())
    throw InputError("no command given; start with 'clsweep profile', or see 'clsweep --help'");
  if (words[0] == "--version") {
    print(fmt::format("clsweep {}\n", version()));
    return Outcome::success;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print(overview(commands));
    return Outcome::success;
  }
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end())
    throw InputError(fmt::format("unknown command '{}'; see 'clsweep --help'", words[0]));
  const Arguments arguments = parse_arguments(*command, {words.begin() + 1, words.end()});
  if (!arguments.has("help"))
    return command->run(arguments);
  print(help_text(*command));
  return Outcome::success;
}

ExitCode run(const std::vector<std::string>& words) {
  try {
    switch (dispatch(words)) {
      case Outcome::success: return ExitCode::success;
      case Outcome::finding: return ExitCode::finding;
      case Outcome::device_failed: return ExitCode::device_failed;
      case Outcome::undecided: return ExitCode::undecided;
    }
  } catch (const Interrupted& interrupted) {
    print_error("interrupted");
    return interrupted.signal == Signal::interrupt ? ExitCode::sigint : ExitCode::sigterm;
  } catch (const DeviceError& error) {
    print_error(error.what());
    return ExitCode::device_failed;
  } catch (const std::bad_alloc&) {
    print_error("out of host memory; use a smaller size or input");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return ExitCode::bad_input;
}

}  // namespace
}  // namespace clsweep::cli

int main(int argc, char** argv) {
  return static_cast<int>(clsweep::cli::run({argv + 1, argv + argc}));
}
