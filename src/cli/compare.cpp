#include "analyze/comparison.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "core/errors.hpp"
#include "present/analysis_json.hpp"
#include "present/comparison_summary.hpp"
#include "record/sidecar.hpp"

namespace clsweep::cli {
namespace {

void add_compare_options(Options& options) {
  add_value(options, "tolerance", "PERCENT", "The loss that still passes (default: 5)");
  add_switch(options, "markdown", "Print Markdown, for the summary of a CI job");
  add_switch(options, "json", "Print JSON");
}

Outcome run_compare(const Arguments& arguments) {
  const Share tolerance = arguments.percent("tolerance").value_or(analyze::default_tolerance);
  if (arguments.files.size() < 2)
    throw InputError("compare needs a baseline and a new file; see 'clsweep compare --help'");
  if (arguments.has("json") && arguments.has("markdown"))
    throw InputError("--json and --markdown both print the result; give one of them");
  std::vector<std::vector<Row>> runs;
  runs.reserve(arguments.files.size());
  for (const auto& path : arguments.files)
    runs.push_back(read_input(path));

  const auto run = record::read_run_record(arguments.files.back());
  const analyze::Comparison comparison = analyze::compare_runs(
      std::span{runs}.first(runs.size() - 1), runs.back(), tolerance,
      !run || run->finished ? analyze::Completion::finished : analyze::Completion::unfinished);
  if (arguments.has("json"))
    print(present::comparison_json(comparison));
  else
    print(arguments.has("markdown") ? present::comparison_markdown(comparison)
                                    : present::comparison_text(comparison));
  if (analyze::is_regression(comparison))
    return Outcome::finding;
  return comparison.verdict == analyze::Change::inconclusive ? Outcome::undecided : Outcome::success;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .synopsis = "BASE... NEW [OPTIONS]",
          .summary = "Check a run against baselines: exit 1 if it is slower, 4 if that cannot be told",
          .examples = {"clsweep compare before.csv after.csv",
                       "clsweep compare mon.csv tue.csv wed.csv today.csv --tolerance 3",
                       "clsweep compare before.csv after.csv --markdown >> summary.md"},
          .takes_files = true,
          .add_options = add_compare_options,
          .run = run_compare};
}

}  // namespace clsweep::cli
