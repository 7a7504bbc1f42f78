#include "capture/study.hpp"
#include "cli/commands.hpp"
#include "curves/summary.hpp"
#include "memory/study.hpp"
#include "offload/study.hpp"
#include "sweep/sweep_run.hpp"

namespace clsweep {

std::vector<Command> all_commands() {
  static const Studies studies{memory::study(), offload::study(), capture::study()};
  const auto summary = [](std::span<const Row> rows, const Arguments&) {
    return sweep_summary({list_of(rows), default_threshold});
  };
  const auto winners = [](std::span<const Row> rows, const Arguments& arguments) {
    return (arguments.has("json") ? winners_json : winners_text)(
        rows, arguments.percent("threshold").value_or(default_threshold));
  };
  std::vector<Command> commands{profile_command(studies), devices_command(),     sweep_command(summary),
                                analyze_command(studies), plot_command(studies), report_command(studies),
                                compare_command(studies), tune_command(winners), recommend_command(studies)};
  std::ranges::transform(studies, std::back_inserter(commands), &Study::command);
  commands.insert(commands.end(), {fleet_command(studies), manual_command(), completion_command()});
  return commands;
}

}  // namespace clsweep
