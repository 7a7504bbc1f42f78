// What the reading commands get of such files: JSON, figures, text and rows to compare.

#include "studies/offload/study.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "views/json/json_values.hpp"

namespace clsweep::offload {
namespace {

template <class Key, class Test>
Json seconds_by_name(const ByName<Key, Seconds>& times, const Test& wanted) {
  Json json = Json::object();
  for (const Key key : values_of<Key>())
    if (wanted(key))
      json[std::string{name(key)}] = times[key].count();
  return json;
}

template <class Key>
Json seconds_by_name(const ByName<Key, Seconds>& times) {
  return seconds_by_name(times, [](Key) { return true; });
}

Json size_costs_json(const SizeCosts& costs) {
  return {{"rows", costs.dims.rows},
          {"columns", costs.dims.columns},
          {"elements", costs.dims.elements().value},
          {"all_cores_seconds", costs.all_cores.count()},
          {"seconds",
           seconds_by_name(costs.device, [](Phase phase) { return paid_per(phase) != PaidPer::process; })}};
}

Json verdict_json(const Verdict& verdict) {
  const auto& size = verdict.break_even_size;
  return {{"choice", name(verdict.choice)},
          {"cause", name(verdict.cause)},
          {"verdict", verdict.sentence},
          {"total_seconds", total(verdict.predicted).count()},
          {"seconds", seconds_by_name(verdict.predicted)},
          {"break_even_elements", size ? Json(size->elements.value) : Json{}},
          {"break_even_basis", size ? Json(name(size->basis)) : Json{}},
          {"break_even_repeats", value_json(verdict.break_even_repeats)}};
}

void add_conclusion(Json& json, const Survey& survey, const Conclusion& conclusion) {
  json["host"] = {{"threads", survey.host_threads},
                  {"one_core_seconds", conclusion.one_core.count()},
                  {"all_cores_seconds", conclusion.all_cores.count()},
                  {"extrapolated", survey.job.repeats.value > 1}};
  for (const Verdict& verdict : conclusion.verdicts.values)
    json["ways"][std::string{name(verdict.way)}] = verdict_json(verdict);
  json["advice"] = conclusion.advice;
  Json real;
  if (conclusion.comparison) {
    real = {{"way", name(survey.job.way)}, {"prediction_error", conclusion.comparison->error.value}};
    real.update(timed_run_json(conclusion.comparison->real));
    for (const PhaseTimes& run : survey.real_runs)
      real["runs"].push_back(timed_run_json(run));
  }
  json["real"] = real;
  json["costs"] = size_costs_json(conclusion.costs);
}

void add_measurements(Json& json, const Survey& survey) {
  json["startup_seconds"] =
      seconds_by_name(survey.startup, [](Phase phase) { return paid_per(phase) == PaidPer::process; });
  json["startup_seconds"]["cold_build"] = survey.cold_build.count();
  json["startup_seconds"]["first_platform"] = survey.first_platform.count();
  json["reduction"] = survey.reduction
                          ? Json{{"iteration_seconds", seconds_by_name(survey.reduction->iteration)},
                                 {"step_seconds", seconds_by_name(survey.reduction->steps)}}
                          : Json{};
  json["capacity_elements"] = survey.capacity.value;
  for (const SizeCosts& costs : survey.sizes)
    json["sizes"].push_back(size_costs_json(costs));
  for (const Transfer& transfer : survey.transfers)
    json["transfers"].push_back({{"memory", name(transfer.memory)},
                                 {"direction", name(transfer.direction)},
                                 {"bytes", transfer.size.value},
                                 {"seconds", transfer.time.count()},
                                 {"gbps", value_json(transfer.rate())}});
}

Figure figure_of(std::string_view kind, Inputs files, const DeviceFilter& wanted) {
  std::vector<Finding> findings = content_of<Finding>(files);
  std::erase_if(findings, [&](const Finding& finding) {
    return !finding.conclusion || !wanted(finding.survey.stamp.source());
  });
  if (findings.empty())
    throw InputError(
        fmt::format("--kind {} needs a file of 'clsweep offload' with an ok job of a chosen device", kind));
  return kind == "time" ? time_figure(findings) : break_even_figure(findings);
}

std::string text_of(Inputs files) {
  return join(texts_of(content_of<Finding>(files), offload_text), "\n");
}

Json json_of(Inputs files) {
  return list_json(content_of<Finding>(files), [](const Finding& finding) {
    return joined_json(source_json(finding.survey.stamp.source()), finding_json(finding));
  });
}

// The transfers' rates, and each job that gave no figures.
std::vector<Row> gated_rows_of(Inputs files) {
  std::vector<Row> rows;
  for (const auto& [survey, conclusion] : content_of<Finding>(files)) {
    const SeriesFacts job{survey.stamp.origin, {.kernel = std::string{name(survey.job.workload)}}};
    if (!conclusion)
      rows.push_back({.series = std::make_shared<SeriesFacts>(job),
                      .status = survey.status,
                      .detail = std::make_shared<RowDetail>(RowDetail{.note = survey.note})});
    for (const Transfer& transfer : survey.transfers) {
      const WorkKey work{.kernel = fmt::format("{} {}", name(transfer.memory), name(transfer.direction)),
                         .array = transfer.size};
      if (transfer.rate())
        rows.push_back({.series = std::make_shared<SeriesFacts>(SeriesFacts{job.origin, work}),
                        .bandwidth = transfer.rate()});
    }
  }
  return rows;
}

}  // namespace

Json finding_json(const Finding& finding) {
  const auto& [survey, conclusion] = finding;
  Json json{{"workload", name(survey.job.workload)},
            {"timestamp", survey.stamp.time},
            {"rows", survey.job.dims.rows},
            {"columns", survey.job.dims.columns},
            {"elements", survey.job.dims.elements().value},
            {"repeats", survey.job.repeats.value},
            {"status", name(survey.status)},
            {"note", survey.note}};
  if (conclusion) {
    add_conclusion(json, survey, *conclusion);
    add_measurements(json, survey);
  }
  return json;
}

Json timed_run_json(const PhaseTimes& phases) {
  Json parts = Json::object();
  for (const Phase phase : values_of<Phase>())
    if (const auto key = name_in_real_run(phase))
      parts[std::string{*key}] = phases[phase].count();
  return {{"total_seconds", total(phases).count()}, {"seconds", parts}};
}

Study study() {
  return {.command = offload_command(),
          .files = {offload_file()},
          .subject = "Offloading to",
          .figures = {"time", "break-even"},
          .figure = figure_of,
          .page = [](Inputs files, SeriesSpan,
                     Privacy) { return StudyPage{{offload_section(content_of<Finding>(files))}}; },
          .text = text_of,
          .json = json_of,
          .gated_rows = gated_rows_of};
}

}  // namespace clsweep::offload
