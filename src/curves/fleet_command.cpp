#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "curves/analysis_json.hpp"
#include "curves/fleet.hpp"
#include "curves/fleet_summary.hpp"

namespace clsweep {
namespace {

Options fleet_options() {
  return {{"tolerance", "PERCENT", "How far below its model's median a device may be (default: 5)"},
          {"json", "", "Print JSON"}};
}

Outcome run_fleet(const Studies& studies, const Arguments& arguments) {
  const Share tolerance = arguments.percent("tolerance").value_or(default_tolerance);
  const Results results = read_fleet(arguments.required_files(), studies);
  const std::vector<std::string> unreadable = unreadable_in(results);
  const Fleet fleet = fleet_of(results, tolerance);
  print(arguments.has("json") ? fleet_json(fleet, unreadable) : fleet_text(fleet, unreadable));
  if (!troubled_members(fleet).empty())
    return Outcome::finding;
  // A device whose file is unreadable has not been cleared.
  if (!unreadable.empty())
    throw InputError(fmt::format("{} could not be read; mend or measure again, then repeat",
                                 counted(unreadable.size(), "file")));
  return Outcome::success;
}

}  // namespace

Command fleet_command(const Studies& studies) {
  return {.name = "fleet",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Find the slow, wrong and unfinished devices among many of one model",
          .examples = {"clsweep fleet runs/*.csv", "clsweep fleet runs/*.csv --tolerance 3 --json"},
          .takes_files = true,
          .options = fleet_options(),
          .run = std::bind_front(run_fleet, std::cref(studies))};
}

}  // namespace clsweep
