// The commands that read files and answer in words.

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "analysis/compare/comparison.hpp"
#include "analysis/findings/floors.hpp"
#include "analysis/fleet/fleet.hpp"
#include "analysis/recommend/recommendation.hpp"
#include "base/command.hpp"
#include "base/console.hpp"
#include "base/errors.hpp"
#include "cli/commands.hpp"
#include "studies/program/row.hpp"
#include "studies/program/run_comparison.hpp"
#include "views/figures/fleet_views.hpp"
#include "views/json/analysis_json.hpp"
#include "views/report/results.hpp"
#include "views/text/standings.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

// They make `analyze` or `fleet` a health check.
Options floor_options() {
  return under_heading(
      "Health check options",
      {{"min-gbps", "GBPS",
        "Exit 1 if any kernel's best uncached bandwidth on a device is under this, or a point is wrong "
        "or failed; 4 if that cannot be told"},
       {"min-share", "PERCENT", "The same for its share of the pin (theoretical) bandwidth"}});
}

// Nothing if neither option is given.
std::optional<Floor> read_floor(const Arguments& arguments) {
  const Floor floor{std::optional<Gbps>{arguments.positive("min-gbps")}, arguments.percent("min-share")};
  return floor.rate || floor.share_of_pin ? std::optional{floor} : std::nullopt;
}

Outcome outcome_of(const std::optional<FloorVerdict>& verdict) {
  if (!verdict || verdict->status == FloorStatus::met)
    return Outcome::success;
  return verdict->status == FloorStatus::missed ? Outcome::finding : Outcome::undecided;
}

FloorVerdict health_of(const Results& results, const Findings& findings, const std::set<DeviceKey>& devices,
                       const Floor& floor) {
  FloorVerdict verdict = hold_to_floor(findings, floor, completion_of(results));
  for (const Study* study : results.studies) {
    // Nothing checks the results of a program's own calls.
    if (study->command.name == capture::kernels_file().command)
      continue;
    std::vector<Row> rows = study->gated_rows(results.files);
    std::erase_if(rows, [&](const Row& row) { return !devices.contains(row.source()); });
    add_broken_rows(verdict, study->command.name, list_of(rows));
  }
  return verdict;
}

Outcome run_analyze(const Studies& studies, const Arguments& arguments) {
  const Share threshold = arguments.percent("threshold").value_or(default_threshold);
  const std::optional<Gbps> target{arguments.positive("target")};
  const auto floor = read_floor(arguments);
  const auto format = arguments.choice<TableFormat>("table");
  if (format && (arguments.has("json") || target))
    throw InputError("--table prints one table and nothing else; leave out --json and --target");
  Results results =
      read_results(arguments.required_files(), studies, Accepted::any, import_of(arguments, studies));
  const Selection selection = apply_filters(arguments, results);
  const Findings findings{list_of(results.rows), threshold};
  const auto held =
      floor ? std::optional{health_of(results, findings, selection.devices, *floor)} : std::nullopt;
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
  print(paragraphs_text(parts));
  return outcome_of(held);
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
      read_results(arguments.required_files(), studies, Accepted::sweeps, import_of(arguments, studies));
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

Outcome compare_programs(const Arguments& arguments) {
  if (arguments.files.size() != 2 || !std::ranges::all_of(arguments.files, capture::is_a_programs_folder))
    throw InputError(
        "a program's folder is compared with one other; give just two, as 'clsweep compare BEFORE AFTER'");
  for (const Option& option : Options{{"tolerance"}, {"require"}} + import_options())
    if (arguments.has(option.names))
      throw InputError(fmt::format(
          "--{} does not apply to a program's folders; leave it out, or compare the sweep.csv of each",
          option.names));
  const capture::RunComparison comparison = capture::compare_profiles(
      capture::read_profile(arguments.files.front()), capture::read_profile(arguments.files.back()));
  print(arguments.has("json")       ? run_comparison_json(comparison)
        : arguments.has("markdown") ? run_comparison_markdown(comparison)
                                    : run_comparison_text(comparison));
  return comparison.outcome();
}

Outcome run_compare(const Studies& studies, const Arguments& arguments) {
  Gate gate{.tolerance = arguments.percent("tolerance").value_or(default_tolerance),
            .required = arguments.percent("require")};
  if (arguments.files.size() < 2)
    throw InputError("compare needs a baseline and a new file; see 'clsweep compare --help'");
  if (arguments.has("json") && arguments.has("markdown"))
    throw InputError("--json and --markdown both print the result; give one of them");
  if (std::ranges::any_of(arguments.files, capture::is_a_programs_folder))
    return compare_programs(arguments);
  std::vector<std::vector<Row>> runs;
  // One at a time, since the files are meant to repeat each other.
  for (const auto& path : arguments.files) {
    Results results = read_results({&path, 1}, studies, Accepted::any, import_of(arguments, studies));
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

Outcome run_fleet(const Studies& studies, const Arguments& arguments) {
  const Share tolerance = arguments.percent("tolerance").value_or(default_tolerance);
  const auto floor = read_floor(arguments);
  const Results results = read_fleet(arguments.required_files(), studies, import_of(arguments, studies));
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

Command analyze_command(const Studies& studies) {
  return {.name = "analyze",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Find each curve's peak, saturation point and cliffs, and compare devices",
          .examples = {"clsweep analyze h100.csv", "clsweep analyze h100.csv mi300.csv --target 1000",
                       "clsweep analyze h100.csv h200.csv --kernel sum --table latex",
                       "clsweep analyze node.csv --min-share 85"},
          .takes_files = true,
          .options = Options{threshold_option,
                             {"target", "GBPS", "Also show what each series needs to reach this bandwidth"},
                             {"table", "csv|markdown|latex",
                              "Print only the table, with a row for each device and series"},
                             json_option} +
                     floor_options() + filter_options() + import_options(),
          .run = std::bind_front(run_analyze, std::cref(studies))};
}

Command recommend_command(const Studies& studies) {
  return {.name = "recommend",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Pick one launch for several devices, so that the worst served loses least",
          .examples = {"clsweep recommend h100.csv mi300.csv arc.csv",
                       "clsweep recommend lengths.csv --max-groups 1024 --emit launches.h"},
          .takes_files = true,
          .options =
              Options{{"max-groups", "N", "Consider only launches of at most this many workgroups"},
                      {"emit", "FILE.h", "Write a C header that picks the launch by device and array length"},
                      {"force", "", "Overwrite the header if it exists"},
                      json_option} +
              import_options(),
          .run = std::bind_front(run_recommend, std::cref(studies))};
}

Command compare_command(const Studies& studies) {
  return {.name = "compare",
          .synopsis = "BASE... NEW [OPTIONS]",
          .summary = "Check a run against baselines: exit 1 if it is slower, 4 if that cannot be told",
          .examples = {"clsweep compare before.csv after.csv",
                       "clsweep compare mon.csv tue.csv wed.csv today.csv --tolerance 3",
                       "clsweep compare solver solver-applied"},
          .takes_files = true,
          .options = Options{{"tolerance", "PERCENT", "The slowdown that still passes (default: 5)"},
                             {"require", "PERCENT",
                              "Exit 4 unless this share of the baseline's points was compared"},
                             {"markdown", "", "Print Markdown, for the summary of a CI job"},
                             json_option} +
                     import_options(),
          .run = std::bind_front(run_compare, std::cref(studies))};
}

Command fleet_command(const Studies& studies) {
  return {.name = "fleet",
          .synopsis = "FILE... [OPTIONS]",
          .summary = "Find the slow, wrong and unfinished devices among many of one model",
          .examples = {"clsweep fleet runs/*.csv", "clsweep fleet runs/*.csv --tolerance 3 --json"},
          .takes_files = true,
          .options = Options{{"tolerance", "PERCENT",
                              "How far below its model's median a device may be (default: 5)"},
                             json_option} +
                     floor_options() + import_options(),
          .run = std::bind_front(run_fleet, std::cref(studies))};
}

}  // namespace clsweep
