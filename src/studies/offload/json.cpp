#include "base/text.hpp"
#include "studies/offload/views.hpp"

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

Json timed_run_json(const PhaseTimes& phases) {
  Json parts = Json::object();
  for (const Phase phase : values_of<Phase>())
    if (const auto key = name_in_real_run(phase))
      parts[std::string{*key}] = phases[phase].count();
  return {{"total_seconds", total(phases).count()}, {"seconds", parts}};
}

Json size_costs_json(const SizeCosts& costs) {
  return {{"rows", costs.shape.rows},
          {"columns", costs.shape.columns},
          {"elements", costs.shape.elements().value},
          {"all_cores_seconds", costs.all_cores.count()},
          {"seconds",
           seconds_by_name(costs.device, [](Phase phase) { return paid_per(phase) != PaidPer::process; })}};
}

Json verdict_json(const Verdict& verdict) {
  const auto& size = verdict.break_even_size;
  const auto& repeats = verdict.break_even_repeats;
  return {{"choice", name(verdict.choice)},
          {"cause", name(verdict.cause)},
          {"verdict", verdict.sentence},
          {"total_seconds", total(verdict.predicted).count()},
          {"seconds", seconds_by_name(verdict.predicted)},
          {"break_even_elements", size ? Json(size->elements.value) : Json{}},
          {"break_even_basis", size ? Json(name(size->basis)) : Json{}},
          {"break_even_repeats", repeats ? Json(repeats->value) : Json{}}};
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
                                 {"gbps", transfer.rate() ? Json(transfer.rate()->value) : Json{}}});
}

}  // namespace

Json finding_json(const Finding& finding) {
  const auto& [survey, conclusion] = finding;
  Json json{{"workload", name(survey.job.workload)},
            {"timestamp", survey.stamp.time},
            {"rows", survey.job.shape.rows},
            {"columns", survey.job.shape.columns},
            {"elements", survey.job.shape.elements().value},
            {"repeats", survey.job.repeats.value},
            {"status", name(survey.status)},
            {"note", survey.note}};
  if (conclusion) {
    add_conclusion(json, survey, *conclusion);
    add_measurements(json, survey);
  }
  return json;
}

std::string run_json(const OffloadRun& run) {
  Json json{{"status", name(run.status)}, {"note", run.note}};
  if (run.status == Status::ok)
    json.update(timed_run_json(run.phases));
  return json_text(json, JsonLayout::one_line) + "\n";
}

std::optional<OffloadRun> find_run(std::string_view output) {
  for (const std::string& line : split(output, "\n")) {
    const Json json = Json::parse(line, nullptr, false);
    const auto status = json.is_object() ? from_name<Status>(json.value("status", "")) : std::nullopt;
    if (!status)
      continue;
    OffloadRun run{.status = *status, .note = json.value("note", "")};
    for (const Phase phase : values_of<Phase>())
      if (const auto key = name_in_real_run(phase); key && status == Status::ok)
        run.phases[phase] = Seconds{json.at("seconds").at(std::string{*key}).get<double>()};
    return run;
  }
  return std::nullopt;
}

}  // namespace clsweep::offload
