#include "analyze/fleet.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "core/errors.hpp"
#include "present/analysis_json.hpp"
#include "present/fleet_summary.hpp"

namespace clsweep::cli {
namespace {

void add_fleet_options(Options& options) {
  add_value(options, "tolerance", "PERCENT", "How far below its model's median a device may be (default: 5)");
  add_switch(options, "json", "Print JSON");
}

Outcome run_fleet(const Arguments& arguments) {
  const Share tolerance = arguments.percent("tolerance").value_or(analyze::default_tolerance);
  const FleetInputs inputs = read_fleet_inputs(arguments);
  const analyze::Fleet fleet = analyze::survey_fleet(inputs.rows, inputs.unfinished, tolerance);
  print(arguments.has("json") ? present::fleet_json(fleet, inputs.unreadable)
                              : present::fleet_text(fleet, inputs.unreadable));
  if (!analyze::troubled_members(fleet).empty())
    return Outcome::finding;
  // A device whose file is unreadable has not been cleared.
  if (!inputs.unreadable.empty())
    throw InputError(fmt::format("{} could not be read; mend or measure again, then repeat",
                                 present::counted(inputs.unreadable.size(), "file")));
  return Outcome::success;
}

}  // namespace

Command fleet_command() {
  return {.name = "fleet",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Find the slow, wrong and unfinished devices among many of one model",
          .examples = {"clsweep fleet runs/*.csv", "clsweep fleet runs/*.csv --tolerance 3 --json"},
          .takes_files = true,
          .add_options = add_fleet_options,
          .run = run_fleet};
}

}  // namespace clsweep::cli
