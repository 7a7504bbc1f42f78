#include <fmt/format.h>

#include "analysis/compare/comparison.hpp"
#include "analysis/fleet/fleet.hpp"
#include "base/console.hpp"
#include "base/errors.hpp"
#include "cli/floor_options.hpp"
#include "views/figures/fleet_views.hpp"
#include "views/json/analysis_json.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

Options compare_options() {
  return {{"tolerance", "PERCENT", "The loss that still passes (default: 5)"},
          {"require", "PERCENT", "Exit 4 unless this share of the baseline's points was compared"},
          {"markdown", "", "Print Markdown, for the summary of a CI job"},
          json_option};
}

Outcome run_compare(const Studies& studies, const Arguments& arguments) {
  Gate gate{.tolerance = arguments.percent("tolerance").value_or(default_tolerance),
            .required = arguments.percent("require")};
  if (arguments.files.size() < 2)
    throw InputError("compare needs a baseline and a new file; see 'clsweep compare --help'");
  if (arguments.has("json") && arguments.has("markdown"))
    throw InputError("--json and --markdown both print the result; give one of them");
  std::vector<std::vector<Row>> runs;
  // One at a time, since the files are meant to repeat each other.
  for (const auto& path : arguments.files) {
    Results results = read_results({&path, 1}, studies, Accepted::any, import_of(arguments));
    for (const std::string& caution : doubts_about(count_rows(list_of(results.rows))))
      warn(fmt::format("{}: {}", path.string(), caution));
    runs.push_back(results.studies.empty() ? std::move(results.rows)
                                           : results.studies.front()->gated_rows(results.files));
    gate.baseline = std::max(gate.baseline, std::exchange(gate.new_run, completion_of(results)));
  }
  const Comparison comparison = compare_runs(std::span{runs}.first(runs.size() - 1), runs.back(), gate);
  if (comparison.mismatch)
    throw InputError("the files have no point in common: " + mismatch_text(*comparison.mismatch));
  if (arguments.has("json"))
    print(comparison_json(comparison));
  else
    print(arguments.has("markdown") ? comparison_markdown(comparison) : comparison_text(comparison));
  if (is_regression(comparison))
    return Outcome::finding;
  return comparison.verdict == Change::inconclusive ? Outcome::undecided : Outcome::success;
}

Options fleet_options() {
  return {{"tolerance", "PERCENT", "How far below its model's median a device may be (default: 5)"},
          json_option};
}

Outcome run_fleet(const Studies& studies, const Arguments& arguments) {
  const Share tolerance = arguments.percent("tolerance").value_or(default_tolerance);
  const auto floor = read_floor(arguments);
  const Results results = read_fleet(arguments.required_files(), studies, import_of(arguments));
  const std::vector<std::string> unreadable = unreadable_in(results);
  const Fleet fleet = fleet_of(results, tolerance);
  const auto held = floor ? std::optional{hold_to_floor({list_of(results.rows), default_threshold}, *floor,
                                                        completion_of(results))}
                          : std::nullopt;
  print(arguments.has("json") ? fleet_json(fleet, unreadable, held)
                              : fleet_text(fleet, unreadable) + (held ? floor_text(*held) : ""));
  if (!troubled_members(fleet).empty() || outcome_of(held) == Outcome::finding)
    return Outcome::finding;
  // A device whose file is unreadable has not been cleared.
  if (!unreadable.empty())
    throw InputError(fmt::format("{} could not be read; mend or measure again, then repeat",
                                 counted(unreadable.size(), "file")));
  return fleet.by_judgement[Judgement::incomparable] > 0 ? Outcome::undecided : outcome_of(held);
}

}  // namespace

Command compare_command(const Studies& studies) {
  return {.name = "compare",
          .synopsis = "BASE... NEW [OPTIONS]",
          .summary = "Check a run against baselines: exit 1 if it is slower, 4 if that cannot be told",
          .examples = {"clsweep compare before.csv after.csv",
                       "clsweep compare mon.csv tue.csv wed.csv today.csv --tolerance 3",
                       "clsweep compare before.csv after.csv --markdown >> summary.md"},
          .takes_files = true,
          .options = compare_options() + import_options(),
          .run = std::bind_front(run_compare, std::cref(studies))};
}

Command fleet_command(const Studies& studies) {
  return {.name = "fleet",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Find the slow, wrong and unfinished devices among many of one model",
          .examples = {"clsweep fleet runs/*.csv", "clsweep fleet runs/*.csv --tolerance 3 --json"},
          .takes_files = true,
          .options = fleet_options() + floor_options() + import_options(),
          .run = std::bind_front(run_fleet, std::cref(studies))};
}

}  // namespace clsweep
