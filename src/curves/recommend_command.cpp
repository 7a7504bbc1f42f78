#include "base/console.hpp"
#include "curves/analysis_json.hpp"
#include "curves/recommendation.hpp"
#include "curves/recommendation_summary.hpp"

namespace clsweep {
namespace {

Options recommend_options() {
  return {{"json", "", "Print JSON"}};
}

Outcome run_recommend(const Studies& studies, const Arguments& arguments) {
  const Results results = read_results(arguments.required_files(), studies, Accepted::sweeps);
  std::set<DeviceKey> devices;
  for (const Row& row : results.rows)
    devices.insert(row.source());
  warn_of_bad_rows(results.rows);
  const std::vector<Series> series = trusted_series(results.rows);
  const Advice advice = recommend(series, devices);
  const std::vector<std::string> warnings = unfinished_warnings(results);
  print(arguments.has("json") ? advice_json(advice, warnings)
                              : advice_text(advice, Labels{list_of(results.rows)}) + warnings_text(warnings));
  return Outcome::success;
}

}  // namespace

Command recommend_command(const Studies& studies) {
  return {
      .name = "recommend",
      .synopsis = "FILE... [--json]",
      .summary = "Pick the one launch configuration that does best on the worst of several devices",
      .examples = {"clsweep recommend h100.csv mi300.csv arc.csv", "clsweep recommend sweeps/*.csv --json"},
      .takes_files = true,
      .options = recommend_options(),
      .run = std::bind_front(run_recommend, std::cref(studies))};
}

}  // namespace clsweep
