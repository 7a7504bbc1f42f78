#include <cstdio>
#include <functional>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"
#include "base/worker.hpp"
#include "cli/commands.hpp"
#include "run/supervisor.hpp"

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
  if (words.empty())
    throw InputError("no command given; start with 'clsweep profile', or see 'clsweep --help'");
  if (words[0] == "--version") {
    print(fmt::format("clsweep {}\n", version()));
    return Outcome::success;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print(overview(all_commands()));
    return Outcome::success;
  }
  const Command command = command_named(words[0]);
  const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
  if (!arguments.has("help"))
    return command.run(arguments);
  print(help_text(command));
  return Outcome::success;
}

const JobKind running_a_command{command_job, [](Worker& worker) -> Json {
                                  const Arguments arguments = worker.input().at("arguments");
                                  return command_named(arguments.command).run(arguments);
                                }};

Outcome reporting_failure(const std::function<Outcome()>& work) try {
  return work();
} catch (const std::exception&) {
  return report(current_failure());
}

Outcome run(const std::vector<std::string>& words) {
  const auto desktop = words.empty() ? os::started_from_desktop() : std::nullopt;
  if (!desktop)
    return reporting_failure([&] { return serve_as_worker(words) ? Outcome::success : dispatch(words); });
  const Outcome outcome = reporting_failure([&] { return profile_for_desktop(*desktop); });
  notice("\nFor more, run 'clsweep --help' in a terminal. Press Enter to close this window.");
  std::getchar();
  return outcome;
}

}  // namespace
}  // namespace clsweep

int main(int argc, char** argv) {
  return static_cast<int>(clsweep::run(clsweep::os::start(argc, argv)));
}
