#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"
#include "base/worker.hpp"
#include "device/choice.hpp"
#include "device/device_info.hpp"
#include "device/faults.hpp"
#include "run/runner.hpp"
#include "studies/offload/csv.hpp"
#include "studies/offload/measuring.hpp"
#include "studies/offload/model.hpp"
#include "studies/offload/options.hpp"
#include "studies/offload/sides.hpp"
#include "studies/offload/study.hpp"
#include "studies/offload/timing.hpp"
#include "studies/offload/views.hpp"

namespace clsweep::offload {
namespace {

void require_support(const Job& job, const DeviceInfo& device) {
  if (element_type(job.workload) == ElementType::float64 && !device.has_fp64)
    throw Refusal(fmt::format("{} needs double precision, which {} lacks", name(job.workload), device.name));
}

OffloadRun run_job_here(const Job& job, const DeviceInfo& device, Seconds platform, Watchdog& watchdog) try {
  require_support(job, device);
  OffloadRun run;
  run.phases =
      run_job(job, *make_work(job.workload, job.shape), [&] { return open_session(device, watchdog); });
  run.phases[Phase::platform] = job.way == Way::resident ? Seconds{} : platform;
  return run;
} catch (const Disagreement& disagreement) {
  return {.status = Status::wrong, .note = disagreement.what()};
}

Json serve_real_run(Worker& worker) {
  const Json& input = worker.input();
  const Job job{input.at("workload"),
                {input.at("rows"), input.at("columns")},
                Repeats{input.at("repeats").get<std::uint64_t>()},
                input.at("way")};
  const Seconds timeout{input.at("timeout").get<double>()};
  Watchdog watchdog{timeout, [&] {
                      worker.abandon({Outcome::device_failed, "it hung: " + timeout_note(timeout)});
                    }};
  const Seconds platform = time_once(load_platforms);
  const DeviceInfo device = select_devices(discover(), input.at("device").get<std::string>()).front();
  watchdog.rest();
  const OffloadRun run = run_job_here(job, device, platform, watchdog);
  Json result{{"status", run.status}, {"note", run.note}};
  for (const Seconds time : run.phases.values)
    result["seconds"].push_back(time.count());
  return result;
}

const JobKind real_run{"offload", serve_real_run};

struct Settings {
  DeviceInfo device;
  Room room;
  Seconds first_platform;
  std::optional<Elements> reach;
  Seconds timeout;
  bool with_real_run;
};

// Only a new process pays for start-up.
PhaseTimes run_job_afresh(const Job& job, const Settings& settings) {
  const WorkerEnd end = run_worker(real_run.name,
                                   {{"workload", job.workload},
                                    {"rows", job.shape.rows},
                                    {"columns", job.shape.columns},
                                    {"repeats", job.repeats.value},
                                    {"way", job.way},
                                    {"device", std::to_string(settings.device.index)},
                                    {"timeout", settings.timeout.count()}},
                                   os::Streams::captured);
  if (!end.result)
    throw Fault(std::string{
        trimmed(fmt::format("{} failed in a new process: {}\n{}", job_text(job),
                            end.failure ? end.failure->message : end.crash_cause(), end.process.errors))});
  if (end.result->at("status") != Status::ok)
    throw Disagreement(end.result->at("note").get<std::string>());
  PhaseTimes phases;
  std::ranges::transform(end.result->at("seconds").get<std::vector<double>>(), phases.values.begin(),
                         [](double time) { return Seconds{time}; });
  return phases;
}

// Start-up comes from processes that run the smallest job, never from a real run. The two kinds take turns,
// so that a drift of the machine moves both alike.
void time_processes(Survey& survey, const Settings& settings, Task& task) {
  const Job& job = survey.job;
  const Seconds work = total(predict({}, own_costs(survey), job.way, job.repeats));
  if (settings.with_real_run && work > Seconds{30})
    notice(fmt::format("The real run will take about {}; --predict-only leaves it out.", describe(work)));
  constexpr std::size_t rounds = 5;
  const std::size_t real_runs = !settings.with_real_run ? 0
                                : work < Seconds{0.5}   ? rounds
                                : work < Seconds{2.5}   ? 3
                                                        : 1;

  std::vector<PhaseTimes> startups;
  for (std::size_t round = 0; round < rounds; ++round) {
    task.show(Share{0.5 + 0.5 * static_cast<double>(round) / rounds}, "new processes");
    startups.push_back(run_job_afresh({job.workload, scaled(job.workload, {}, 1)}, settings));
    if (round < real_runs)
      survey.real_runs.push_back(run_job_afresh(job, settings));
  }
  const PhaseTimes medians = median_phases(startups);
  for (const Phase phase : values_of<Phase>())
    if (paid_per(phase) == PaidPer::process)
      survey.startup[phase] = medians[phase];
}

Survey survey_job(const Job& job, const Settings& settings, const Stamp& stamp, Task& task) {
  const DeviceInfo& device = settings.device;
  Survey heading{.stamp = stamp, .device_kind = device.kind, .host_threads = thread_count(), .job = job};
  const auto without_figures = [&](Status status, const std::exception& reason) {
    heading.status = status;
    heading.note = reason.what();
    return heading;
  };
  try {
    require_support(job, device);
    Survey survey = heading;
    survey.first_platform = settings.first_platform;
    survey.capacity = largest_fitting(job.workload, job.shape, settings.room).value_or(job.shape).elements();
    // The context closes before other processes start: a device in exclusive mode allows only one.
    measure_parts(survey, size_ladder(job, settings.reach, settings.room),
                  *open_session(device, task.watchdog()), make_work,
                  [&](Share done, std::string_view label) { task.show(done, label); });
    time_processes(survey, settings, task);
    return survey;
  } catch (const Disagreement& disagreement) {
    return without_figures(Status::wrong, disagreement);
  } catch (const Refusal& refusal) {
    return without_figures(Status::skipped, refusal);
  } catch (const DeviceError& error) {
    return without_figures(Status::failed, error);
  }
}

Outcome run_offload(const Arguments& arguments) {
  std::vector<Job> jobs = offload_jobs(arguments);
  const auto reach = arguments.count("measure-to", max_elements);
  const auto output = arguments.text("output");
  const RunOptions options{arguments};
  const bool run_only = arguments.has("run-only");
  if (run_only && (jobs.size() > 1 || output || arguments.has("predict-only")))
    throw InputError("--run-only takes one --workload, and neither --output nor --predict-only");

  const Seconds platform = time_once(load_platforms);
  const DeviceInfo device = choose_device(arguments);
  Run run{options, "offload", {device}, output};
  run.prepare(RecordNeed::where_free);
  const Settings settings{device,          room_on(device),
                          platform,        std::optional<Elements>{reach},
                          options.timeout, !arguments.has("predict-only")};
  for (Job& job : jobs)
    fit_job(job, arguments, settings.room);

  std::set<Status> statuses;
  Json workloads;
  const auto measure = [&](const DeviceJob& on_device, Task& task) {
    task.watchdog().rest();
    for (const Job& job : jobs) {
      task.begin(job_text(job));
      if (run_only) {
        const OffloadRun here = run_job_here(job, device, platform, task.watchdog());
        print(run_json(here));
        statuses.insert(here.status);
        return;
      }
      const Finding finding = conclude(survey_job(job, settings, on_device.stamp(), task));
      const Status status = *statuses.insert(finding.survey.status).first;
      task.write(offload_rows(finding));
      if (status == Status::wrong || status == Status::failed)
        print_error(fmt::format("{} has no figures: {}", name(job.workload), finding.survey.note));
      if (!arguments.has("json"))
        print((workloads.empty() ? "" : "\n") + offload_text(finding));
      workloads.push_back(finding_json(finding));
    }
  };
  const Completion completion = run.measure(offload_header(), nullptr, measure);
  if (arguments.has("json") && !run_only)
    print(json_text({{"version", version()},
                     {"host", run.jobs.front().plan.origin->source.host},
                     {"device", device_json(device, options.privacy)},
                     {"workloads", workloads}}) +
          "\n");
  return statuses.contains(Status::failed) ? Outcome::device_failed : outcome_of(statuses, completion);
}

}  // namespace

Command offload_command() {
  return {.name = "offload",
          .synopsis = "[--workload LIST] [OPTIONS]",
          .summary = "Tell whether moving a job to the device is worth it, and what to change",
          .examples = {"clsweep offload --workload add --elements 1e9",
                       "clsweep offload --workload expsin --elements 1e6 --repeats 10000",
                       "clsweep offload --workload rank1 --rows 4000 --repeats 20 --way every_call",
                       "clsweep offload --workload jacobi --rows 10000 --repeats 10001 -o jacobi.csv"},
          .options = offload_options(),
          .run = run_offload};
}

}  // namespace clsweep::offload
