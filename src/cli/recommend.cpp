#include "analyze/recommendation.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "present/analysis_json.hpp"
#include "present/recommendation_summary.hpp"

namespace clsweep::cli {
namespace {

void add_recommend_options(Options& options) {
  add_switch(options, "json", "Print JSON");
}

Outcome run_recommend(const Arguments& arguments) {
  const std::vector<Row> rows = read_inputs(arguments);
  std::set<DeviceKey> devices;
  for (const Row& row : rows)
    devices.insert(row.source);
  warn_of_bad_rows(rows);
  const std::vector<analyze::Series> series = analyze::trusted_series(rows);
  const analyze::Advice advice = analyze::recommend(series, devices);
  print(arguments.has("json") ? present::advice_json(advice) : present::advice_text(advice, rows));
  return Outcome::success;
}

}  // namespace

Command recommend_command() {
  return {
      .name = "recommend",
      .synopsis = "FILE... [--json]",
      .summary = "Pick the one launch configuration that does best on the worst of several devices",
      .examples = {"clsweep recommend h100.csv mi300.csv arc.csv", "clsweep recommend sweeps/*.csv --json"},
      .takes_files = true,
      .add_options = add_recommend_options,
      .run = run_recommend};
}

}  // namespace clsweep::cli
