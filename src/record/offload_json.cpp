#include "record/offload_json.hpp"

#include <nlohmann/json.hpp>

#include "core/json_text.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "record/device_json.hpp"

namespace clsweep::record {
namespace {

using OffloadJson = nlohmann::ordered_json;
using offload::PaidPer;
using offload::Phase;

template <class Key, class Test>
OffloadJson seconds_by_name(const ByName<Key, Seconds>& times, const Test& wanted) {
  OffloadJson json = OffloadJson::object();
  for (const Key key : values_of<Key>())
    if (wanted(key))
      json[std::string{name(key)}] = times[key].count();
  return json;
}

template <class Key>
OffloadJson seconds_by_name(const ByName<Key, Seconds>& times) {
  return seconds_by_name(times, [](Key) { return true; });
}

OffloadJson timed_run_json(const offload::PhaseTimes& phases) {
  OffloadJson parts = OffloadJson::object();
  for (const Phase phase : values_of<Phase>())
    if (const auto key = offload::name_in_real_run(phase))
      parts[std::string{*key}] = phases[phase].count();
  return {{"total_seconds", offload::total(phases).count()}, {"seconds", parts}};
}

OffloadJson size_costs_json(const offload::SizeCosts& costs) {
  return {{"rows", costs.shape.rows},
          {"columns", costs.shape.columns},
          {"elements", costs.shape.elements().value},
          {"all_cores_seconds", costs.all_cores.count()},
          {"seconds",
           seconds_by_name(costs.device, [](Phase phase) { return paid_per(phase) != PaidPer::process; })}};
}

OffloadJson offload_verdict_json(const offload::Verdict& verdict) {
  const auto& size = verdict.break_even_size;
  const auto& repeats = verdict.break_even_repeats;
  return {{"choice", name(verdict.choice)},
          {"cause", name(verdict.cause)},
          {"verdict", verdict.sentence},
          {"total_seconds", offload::total(verdict.predicted).count()},
          {"seconds", seconds_by_name(verdict.predicted)},
          {"break_even_elements", size ? OffloadJson(size->elements.value) : OffloadJson{}},
          {"break_even_basis", size ? OffloadJson(name(size->basis)) : OffloadJson{}},
          {"break_even_repeats", repeats ? OffloadJson(repeats->value) : OffloadJson{}}};
}

void add_offload_conclusion(OffloadJson& json, const offload::Study& study,
                            const offload::Conclusion& conclusion) {
  json["host"] = {{"threads", study.host_threads},
                  {"one_core_seconds", conclusion.one_core.count()},
                  {"all_cores_seconds", conclusion.all_cores.count()},
                  {"extrapolated", study.job.repeats.value > 1}};
  for (const offload::Verdict& verdict : conclusion.verdicts.values)
    json["ways"][std::string{name(verdict.way)}] = offload_verdict_json(verdict);
  json["advice"] = conclusion.advice;
  OffloadJson real;
  if (conclusion.comparison) {
    real = {{"way", name(study.job.way)}, {"prediction_error", conclusion.comparison->error.value}};
    real.update(timed_run_json(conclusion.comparison->real));
    for (const offload::PhaseTimes& run : study.real_runs)
      real["runs"].push_back(timed_run_json(run));
  }
  json["real"] = real;
  json["costs"] = size_costs_json(conclusion.costs);
}

void add_offload_measurements(OffloadJson& json, const offload::Study& study) {
  json["startup_seconds"] =
      seconds_by_name(study.startup, [](Phase phase) { return paid_per(phase) == PaidPer::process; });
  json["startup_seconds"]["cold_build"] = study.cold_build.count();
  json["startup_seconds"]["first_platform"] = study.first_platform.count();
  json["reduction"] = study.reduction
                          ? OffloadJson{{"iteration_seconds", seconds_by_name(study.reduction->iteration)},
                                        {"step_seconds", seconds_by_name(study.reduction->steps)}}
                          : OffloadJson{};
  json["capacity_elements"] = study.capacity.value;
  for (const offload::SizeCosts& costs : study.sizes)
    json["sizes"].push_back(size_costs_json(costs));
  for (const offload::Transfer& transfer : study.transfers)
    json["transfers"].push_back(
        {{"memory", name(transfer.memory)},
         {"direction", name(transfer.direction)},
         {"bytes", transfer.size.value},
         {"seconds", transfer.time.count()},
         {"gbps", transfer.rate() ? OffloadJson(transfer.rate()->value) : OffloadJson{}}});
}

}  // namespace

std::string offload_json(std::span<const offload::Finding> findings, const DeviceInfo& device,
                         Privacy privacy) {
  OffloadJson workloads = OffloadJson::array();
  for (const auto& [study, conclusion] : findings) {
    OffloadJson json{{"workload", name(study.job.workload)},
                     {"timestamp", study.timestamp},
                     {"rows", study.job.shape.rows},
                     {"columns", study.job.shape.columns},
                     {"elements", study.job.shape.elements().value},
                     {"repeats", study.job.repeats.value},
                     {"status", name(study.status)},
                     {"note", study.note}};
    if (conclusion) {
      add_offload_conclusion(json, study, *conclusion);
      add_offload_measurements(json, study);
    }
    workloads.push_back(json);
  }
  const OffloadJson document{{"version", version()},
                             {"host", key_of(device, privacy).host},
                             {"device", device_json(device, privacy)},
                             {"workloads", workloads}};
  return json_text(document) + "\n";
}

std::string offload_run_json(const OffloadRun& run) {
  OffloadJson json{{"status", name(run.status)}, {"note", run.note}};
  if (run.status == Status::ok)
    json.update(timed_run_json(run.phases));
  return json_text(json, JsonLayout::one_line) + "\n";
}

std::optional<OffloadRun> find_offload_run(std::string_view output) {
  for (const std::string& line : split(output, "\n")) {
    const OffloadJson json = OffloadJson::parse(line, nullptr, false);
    const auto status = json.is_object() ? from_name<Status>(json.value("status", "")) : std::nullopt;
    if (!status)
      continue;
    OffloadRun run{.status = *status, .note = json.value("note", "")};
    for (const Phase phase : values_of<Phase>())
      if (const auto key = offload::name_in_real_run(phase); key && status == Status::ok)
        run.phases[phase] = Seconds{json.at("seconds").at(std::string{*key}).get<double>()};
    return run;
  }
  return std::nullopt;
}

}  // namespace clsweep::record
