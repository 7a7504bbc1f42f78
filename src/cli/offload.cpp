#include <fmt/format.h>

#include <algorithm>

#include "analyze/offload_model.hpp"
#include "analyze/offload_verdict.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/device_choice.hpp"
#include "cli/launcher.hpp"
#include "cli/offload_options.hpp"
#include "core/os.hpp"
#include "host/work.hpp"
#include "measure/faults.hpp"
#include "measure/offload_parts.hpp"
#include "measure/offload_run.hpp"
#include "measure/offload_timing.hpp"
#include "opencl/offload_session.hpp"
#include "present/offload_tables.hpp"
#include "record/offload_csv.hpp"
#include "record/offload_json.hpp"

namespace clsweep::cli {
namespace {

using offload::Job;
using offload::Phase;
using offload::PhaseTimes;
using offload::Study;

void require_offload_support(const Job& job, const DeviceInfo& device) {
  if (element_type(job.workload) == ElementType::float64 && !device.has_fp64)
    throw measure::Refusal(
        fmt::format("{} needs double precision, which {} lacks", name(job.workload), device.name));
}

Outcome run_offload_job_here(const Job& job, const DeviceInfo& device, Seconds platform) {
  require_offload_support(job, device);
  record::OffloadRun run;
  try {
    run.phases = offload::run_job(job, *host::make_work(job.workload, job.shape),
                                  [&] { return opencl::open_offload_session(device); });
    run.phases[Phase::platform] = job.way == offload::Way::resident ? Seconds{} : platform;
  } catch (const offload::Disagreement& disagreement) {
    run = {.status = Status::wrong, .note = disagreement.what()};
  }
  print(record::offload_run_json(run));
  return run.status == Status::ok ? Outcome::success : Outcome::finding;
}

// Only a new process pays for start-up.
PhaseTimes run_offload_job_afresh(const Job& job, const DeviceInfo& device) {
  std::vector<std::string> command = run_only_words(job, device);
  command.insert(command.begin(), {os::own_executable().string(), "offload"});
  const auto process = os::run_process(command, "");
  os::throw_if_interrupted();
  const auto run = process ? record::find_offload_run(process->output) : std::nullopt;
  if (!run)
    throw measure::Fault(fmt::format("'{}' failed: {}", join(command, " "),
                                     process ? trimmed(process->errors) : "it cannot be started"));
  if (run->status != Status::ok)
    throw offload::Disagreement(run->note);
  return run->phases;
}

// Start-up comes from processes that run the smallest job, never from a real run. The two kinds take turns,
// so that a drift of the machine moves both alike.
void time_offload_processes(Study& study, const DeviceInfo& device, bool with_real_run, ProgressBar& bar) {
  const Job& job = study.job;
  const Seconds work = offload::total(predict({}, own_costs(study), job.way, job.repeats));
  if (with_real_run && work > Seconds{30})
    notice(fmt::format("The real run will take about {}; --predict-only leaves it out.", describe(work)));
  constexpr std::size_t rounds = 5;
  const std::size_t real_runs = !with_real_run        ? 0
                                : work < Seconds{0.5} ? rounds
                                : work < Seconds{2.5} ? 3
                                                      : 1;

  std::vector<PhaseTimes> startups;
  for (std::size_t round = 0; round < rounds; ++round) {
    bar.show(Share{0.5 + 0.5 * static_cast<double>(round) / rounds}, "new processes");
    startups.push_back(run_offload_job_afresh({job.workload, scaled(job.workload, {}, 1)}, device));
    if (round < real_runs)
      study.real_runs.push_back(run_offload_job_afresh(job, device));
  }
  const PhaseTimes medians = offload::median_phases(startups);
  for (const Phase phase : values_of<Phase>())
    if (paid_per(phase) == offload::PaidPer::process)
      study.startup[phase] = medians[phase];
}

struct OffloadSettings {
  DeviceInfo device;
  offload::Room room;
  Seconds first_platform;
  std::optional<Elements> reach;
  Privacy privacy;
  bool with_real_run;
};

Study study_offload_job(const Job& job, const OffloadSettings& settings) {
  const DeviceInfo& device = settings.device;
  Study heading{.timestamp = timestamp_now(),
                .source = key_of(device, settings.privacy),
                .platform = device.platform,
                .driver = device.driver,
                .device_kind = device.kind,
                .host_threads = host::thread_count(),
                .job = job};
  const auto without_figures = [&](Status status, const std::exception& reason) {
    heading.status = status;
    heading.note = reason.what();
    return heading;
  };
  try {
    require_offload_support(job, device);
    Study study = heading;
    study.first_platform = settings.first_platform;
    study.capacity = largest_fitting(job.workload, job.shape, settings.room).value_or(job.shape).elements();
    ProgressBar bar;
    // The context closes before other processes start: a device in exclusive mode allows only one.
    offload::measure_parts(study, size_ladder(job, settings.reach, settings.room),
                           *opencl::open_offload_session(device), host::make_work,
                           [&](Share done, std::string_view label) { bar.show(done, label); });
    time_offload_processes(study, device, settings.with_real_run, bar);
    return study;
  } catch (const offload::Disagreement& disagreement) {
    return without_figures(Status::wrong, disagreement);
  } catch (const measure::Refusal& refusal) {
    return without_figures(Status::skipped, refusal);
  } catch (const DeviceError& error) {
    return without_figures(Status::failed, error);
  }
}

Outcome offload_outcome(const std::vector<offload::Finding>& findings) {
  Outcome outcome = Outcome::success;
  for (const offload::Finding& finding : findings) {
    const Study& study = finding.study;
    if (study.status == Status::wrong || study.status == Status::failed)
      print_error(fmt::format("{} has no figures: {}", name(study.job.workload), study.note));
    if (study.status == Status::failed)
      outcome = Outcome::device_failed;
    else if (study.status == Status::wrong && outcome == Outcome::success)
      outcome = Outcome::finding;
  }
  return outcome;
}

Outcome run_offload(const Arguments& arguments) {
  std::vector<Job> jobs = offload_jobs(arguments);
  const auto reach = arguments.count("measure-to", max_offload_elements);
  auto output = arguments.text("output");
  const bool run_only = arguments.has("run-only");
  if (run_only && (jobs.size() > 1 || output || arguments.has("predict-only")))
    throw InputError("--run-only takes one --workload, and neither --output nor --predict-only");

  const Seconds platform = offload::time_once(opencl::load_platforms);
  const DeviceInfo device = choose_device(arguments);
  if (output) {
    output = expand_output(*output, device, launcher_rank()).string();
    record::prepare_output(*output, arguments.overwrite());
  }
  const OffloadSettings settings{device,
                                 offload::room_on(device),
                                 platform,
                                 reach ? std::optional{Elements{*reach}} : std::nullopt,
                                 arguments.privacy(),
                                 !arguments.has("predict-only")};
  for (Job& job : jobs)
    fit_offload_job(job, arguments, settings.room);
  os::catch_interrupts();
  if (run_only)
    return run_offload_job_here(jobs.front(), device, platform);

  std::vector<offload::Finding> findings;
  for (const Job& job : jobs) {
    findings.push_back(offload::conclude(study_offload_job(job, settings)));
    if (output)
      record::replace_file(*output, record::offload_csv(findings));
    if (!arguments.has("json"))
      print((findings.size() > 1 ? "\n" : "") + present::offload_text(findings.back()));
  }
  if (arguments.has("json"))
    print(record::offload_json(findings, device, settings.privacy));
  return offload_outcome(findings);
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
          .add_options = add_offload_options,
          .run = run_offload};
}

}  // namespace clsweep::cli
