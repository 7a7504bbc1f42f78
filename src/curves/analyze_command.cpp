#include "base/console.hpp"
#include "curves/analysis_json.hpp"
#include "curves/contrast_summary.hpp"
#include "curves/results.hpp"

namespace clsweep {
namespace {

Options analyze_options() {
  return {{"threshold", "PERCENT", "The share of the peak that counts as saturated (default: 90)"},
          {"target", "GBPS", "Also show what each series needs to reach this bandwidth"},
          {"json", "", "Print JSON"}};
}

Outcome run_analyze(const Studies& studies, const Arguments& arguments) {
  const Share threshold = arguments.percent("threshold").value_or(default_threshold);
  const std::optional<Gbps> target{arguments.positive("target")};
  const Results results = read_results(arguments.required_files(), studies, Accepted::any);
  const Findings findings{list_of(results.rows), threshold};
  if (arguments.has("json")) {
    print(analysis_json(results, findings, target));
    return Outcome::success;
  }
  std::vector<std::string> parts{warnings_text(unfinished_warnings(results)),
                                 analysis_text(findings, target)};
  for (const Study* study : results.studies)
    parts.push_back(study->text(results.files));
  std::erase(parts, "");
  print(join(parts, "\n"));
  return Outcome::success;
}

}  // namespace

Command analyze_command(const Studies& studies) {
  return {.name = "analyze",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Find each curve's peak, saturation point and cliffs, and compare devices",
          .examples = {"clsweep analyze h100.csv", "clsweep analyze h100.csv --threshold 95 --json",
                       "clsweep analyze h100.csv mi300.csv --target 1000"},
          .takes_files = true,
          .options = analyze_options(),
          .run = std::bind_front(run_analyze, std::cref(studies))};
}

}  // namespace clsweep
