#include <algorithm>
#include <new>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "cli/commands.hpp"

namespace clsweep {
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

Outcome run(const std::vector<std::string>& words) {
  try {
    return dispatch(words);
  } catch (const Interrupted& interrupted) {
    print_error("interrupted");
    return interrupted.signal == Signal::interrupt ? Outcome::sigint : Outcome::sigterm;
  } catch (const DeviceError& error) {
    print_error(error.what());
    return Outcome::device_failed;
  } catch (const std::bad_alloc&) {
    print_error("out of host memory; use a smaller size or input");
  } catch (const InputError& error) {
    print_error(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    print_error(error.what());
  } catch (const std::exception& error) {
    print_error(fmt::format(
        "this is a fault in clsweep {}, not in your input: {}. Please report it, with the command", version(),
        error.what()));
    return Outcome::own_fault;
  }
  return Outcome::bad_input;
}

}  // namespace
}  // namespace clsweep

int main(int argc, char** argv) {
  return static_cast<int>(clsweep::run({argv + 1, argv + argc}));
}
