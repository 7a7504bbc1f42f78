#include "base/console.hpp"
#include "base/errors.hpp"
#include "curves/analysis_json.hpp"
#include "curves/comparison.hpp"
#include "curves/comparison_summary.hpp"

namespace clsweep {
namespace {

Options compare_options() {
  return {{"tolerance", "PERCENT", "The loss that still passes (default: 5)"},
          {"markdown", "", "Print Markdown, for the summary of a CI job"},
          {"json", "", "Print JSON"}};
}

Outcome run_compare(const Studies& studies, const Arguments& arguments) {
  const Share tolerance = arguments.percent("tolerance").value_or(default_tolerance);
  if (arguments.files.size() < 2)
    throw InputError("compare needs a baseline and a new file; see 'clsweep compare --help'");
  if (arguments.has("json") && arguments.has("markdown"))
    throw InputError("--json and --markdown both print the result; give one of them");
  std::vector<std::vector<Row>> runs;
  Completion completion{};
  // One at a time, since the files are meant to repeat each other.
  for (const auto& path : arguments.files) {
    Results results = read_results({&path, 1}, studies, Accepted::any);
    runs.push_back(results.studies.empty() ? std::move(results.rows)
                                           : results.studies.front()->gated_rows(results.files));
    completion = results.files.front().completion;
  }
  const Comparison comparison =
      compare_runs(std::span{runs}.first(runs.size() - 1), runs.back(), tolerance, completion);
  if (arguments.has("json"))
    print(comparison_json(comparison));
  else
    print(arguments.has("markdown") ? comparison_markdown(comparison) : comparison_text(comparison));
  if (is_regression(comparison))
    return Outcome::finding;
  return comparison.verdict == Change::inconclusive ? Outcome::undecided : Outcome::success;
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
          .options = compare_options(),
          .run = std::bind_front(run_compare, std::cref(studies))};
}

}  // namespace clsweep
