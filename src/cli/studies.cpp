#include <fmt/format.h>

#include "cli/commands.hpp"
#include "studies/memory/study.hpp"
#include "studies/offload/study.hpp"
#include "studies/program/study.hpp"
#include "studies/sweep/commands.hpp"

namespace clsweep {

std::vector<Command> all_commands() {
  static const Studies studies{memory::study(), offload::study(), capture::study()};
  std::vector<Command> commands{profile_command(studies), devices_command(),     sweep_command(),
                                analyze_command(studies), plot_command(studies), report_command(studies),
                                compare_command(studies), tune_command(),        recommend_command(studies)};
  std::ranges::transform(studies, std::back_inserter(commands), &Study::command);
  commands.insert(commands.end(), {fleet_command(studies), manual_command(), completion_command()});
  return commands;
}

Command command_named(std::string_view word) {
  for (const Command& command : all_commands())
    if (command.name == word)
      return command;
  throw InputError(fmt::format("unknown command '{}'; see 'clsweep --help'", word));
}

}  // namespace clsweep
