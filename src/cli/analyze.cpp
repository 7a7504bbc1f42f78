#include "analyze/saturation.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "present/analysis_json.hpp"
#include "present/contrast_summary.hpp"

namespace clsweep::cli {
namespace {

void add_analyze_options(Options& options) {
  add_value(options, "threshold", "PERCENT", "The share of the peak that counts as saturated (default: 90)");
  add_value(options, "target", "GBPS", "Also show what each series needs to reach this bandwidth");
  add_switch(options, "json", "Print JSON");
}

Outcome run_analyze(const Arguments& arguments) {
  const Share threshold = arguments.percent("threshold").value_or(analyze::default_threshold);
  std::optional<Gbps> target;
  if (const auto gbps = arguments.positive("target"))
    target = Gbps{*gbps};
  const std::vector<Row> rows = read_inputs(arguments);
  print(arguments.has("json") ? present::analysis_json(rows, threshold, target)
                              : present::analysis_text(rows, threshold, target));
  return Outcome::success;
}

}  // namespace

Command analyze_command() {
  return {.name = "analyze",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Find each curve's peak, saturation point and cliffs, and compare devices",
          .examples = {"clsweep analyze h100.csv", "clsweep analyze h100.csv --threshold 95 --json",
                       "clsweep analyze h100.csv mi300.csv --target 1000"},
          .takes_files = true,
          .add_options = add_analyze_options,
          .run = run_analyze};
}

}  // namespace clsweep::cli
