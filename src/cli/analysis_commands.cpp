#include <fmt/format.h>

#include "analysis/recommend/recommendation.hpp"
#include "base/console.hpp"
#include "base/errors.hpp"
#include "cli/floor_options.hpp"
#include "cli/row_filter.hpp"
#include "views/figures/fleet_views.hpp"
#include "views/json/analysis_json.hpp"
#include "views/report/results.hpp"
#include "views/text/standings.hpp"

namespace clsweep {
namespace {

Options analyze_options() {
  return {threshold_option,
          {"target", "GBPS", "Also show what each series needs to reach this bandwidth"},
          {"table", "csv|markdown|latex", "Print only the table, with a row for each device and series"},
          json_option};
}

Outcome run_analyze(const Studies& studies, const Arguments& arguments) {
  const Share threshold = arguments.percent("threshold").value_or(default_threshold);
  const std::optional<Gbps> target{arguments.positive("target")};
  const auto floor = read_floor(arguments);
  const auto format = arguments.choice<TableFormat>("table");
  if (format && (arguments.has("json") || target))
    throw InputError("--table prints one table and nothing else; leave out --json and --target");
  Results results = read_results(arguments.required_files(), studies, Accepted::any, import_of(arguments));
  apply_filters(arguments, results);
  const Findings findings{list_of(results.rows), threshold};
  const auto held =
      floor ? std::optional{hold_to_floor(findings, *floor, completion_of(results))} : std::nullopt;
  if (arguments.has("json")) {
    print(analysis_json(results, findings, target, held));
    return outcome_of(held);
  }
  if (format) {
    std::ranges::for_each(unfinished_warnings(results), warn);
    print(exported_table(findings, *format));
    if (held)
      notice(trimmed(floor_text(*held)));
    return outcome_of(held);
  }
  std::vector<std::string> parts{warnings_text(unfinished_warnings(results)),
                                 analysis_text(findings, target)};
  for (const Study* study : results.studies)
    parts.push_back(study->text(results.files));
  parts.push_back(held ? floor_text(*held) : "");
  std::erase(parts, "");
  print(join(parts, "\n"));
  return outcome_of(held);
}

Options recommend_options() {
  return {{"max-groups", "N", "Consider only launches of at most this many workgroups"},
          {"emit", "FILE.h", "Write a C header that picks the launch by device and length"},
          {"force", "", "Overwrite the header if it exists"},
          json_option};
}

Outcome run_recommend(const Studies& studies, const Arguments& arguments) {
  const std::optional<Workgroups> most_groups{arguments.count("max-groups", 1ULL << 36)};
  const std::optional<std::filesystem::path> header = arguments.text("emit");
  // A slip such as `--emit *.csv --force` must not cost a measurement.
  if (header && !lower_case(header->extension().string()).starts_with(".h"))
    reject_value("emit", header->string(), "the name of a C header, ending in .h");
  if (header)
    prepare_output(*header, arguments.overwrite());
  const Results results =
      read_results(arguments.required_files(), studies, Accepted::sweeps, import_of(arguments));
  std::set<DeviceKey> devices;
  for (const Row& row : results.rows)
    devices.insert(row.source());
  warn_of_bad_rows(results.rows);
  const std::vector<Series> series = trusted_series(results.rows);
  if (std::ranges::all_of(series, [](const Series& one) {
        return best_by_groups(one.points).empty() || group_sizes_of(one.points).empty();
      }))
    throw InputError(
        "recommend needs ok rows with workgroups and workgroup_size; give files from 'clsweep sweep'");
  const Advice advice = recommend(series, devices, most_groups);
  if (header) {
    replace_file(*header, launch_header(advice, header->filename().string()));
    notice(fmt::format("Wrote {}, in which each device has its own best launches.", header->string()));
  } else if (std::ranges::all_of(advice.jobs, [](const JobAdvice& job) { return job.common.empty(); })) {
    throw InputError(
        fmt::format("the devices have no launch in common that gave right results{}; sweep each with the "
                    "same --kernel, --type and --group-size, or write each one's own with --emit",
                    most_groups ? " within --max-groups" : ""));
  }
  const std::vector<std::string> warnings = unfinished_warnings(results);
  print(arguments.has("json") ? advice_json(advice, warnings)
                              : advice_text(advice, Labels{list_of(results.rows)}) + warnings_text(warnings));
  return Outcome::success;
}

}  // namespace

Command analyze_command(const Studies& studies) {
  return {.name = "analyze",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Find each curve's peak, saturation point and cliffs, and compare devices",
          .examples = {"clsweep analyze h100.csv", "clsweep analyze h100.csv --threshold 95 --json",
                       "clsweep analyze h100.csv mi300.csv --target 1000",
                       "clsweep analyze h100.csv h200.csv --kernel sum --table latex",
                       "clsweep analyze node.csv --min-share 85"},
          .takes_files = true,
          .options = analyze_options() + floor_options() + filter_options() + import_options(),
          .run = std::bind_front(run_analyze, std::cref(studies))};
}

Command recommend_command(const Studies& studies) {
  return {
      .name = "recommend",
      .synopsis = "FILE... [OPTIONS]",
      .summary = "Pick the one launch configuration that does best on the worst of several devices",
      .examples = {"clsweep recommend h100.csv mi300.csv arc.csv", "clsweep recommend sweeps/*.csv --json",
                   "clsweep recommend lengths.csv --max-groups 1024 --emit launches.h"},
      .takes_files = true,
      .options = recommend_options() + import_options(),
      .run = std::bind_front(run_recommend, std::cref(studies))};
}

}  // namespace clsweep
