#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/worker.hpp"
#include "device/choice.hpp"
#include "device/device_info.hpp"
#include "device/faults.hpp"
#include "measure/timing.hpp"
#include "run/runner.hpp"
#include "studies/offload/measuring.hpp"
#include "studies/offload/model.hpp"
#include "studies/offload/study.hpp"
#include "views/json/json_values.hpp"

namespace clsweep::offload {
namespace {

constexpr std::uint64_t max_elements = 1'000'000'000'000;

Job default_job(Workload workload) {
  switch (workload) {
    case Workload::add: return {workload, {1, 100'000'000}, Repeats{1}};
    case Workload::expsin: return {workload, {1, 1'000'000}, Repeats{1000}};
    default: return {workload, {4000, 4000}, Repeats{100}};
  }
}

std::vector<Workload> chosen_workloads(const Arguments& arguments) {
  std::vector<Workload> workloads;
  for (const std::string& word : split(arguments.text("workload").value_or(all_names<Workload>()), ","))
    if (const auto workload = parse_choice<Workload>("workload", word);
        std::ranges::count(workloads, workload) == 0)
      workloads.push_back(workload);
  return workloads;
}

std::optional<Dims> asked_dims(Workload workload, const Arguments& arguments) {
  const auto elements = arguments.count("elements", max_elements);
  const auto rows = arguments.count("rows", max_elements);
  const auto columns = arguments.count("columns", max_elements);
  if (!is_matrix(workload) || !(rows || columns))
    return elements ? std::optional{scaled(workload, {1, 1}, static_cast<double>(*elements))} : std::nullopt;

  const Dims dims{rows ? *rows : *columns, columns ? *columns : *rows};
  if (dims.rows > max_elements / dims.columns)
    throw InputError(fmt::format("{} is over the limit of {} elements; give fewer --rows or --columns",
                                 size_text(workload, dims), with_commas(max_elements)));
  if (std::min(dims.rows, dims.columns) < shortest_side(workload))
    throw InputError(fmt::format("a grid of {} is all edge; give at least {} --rows and --columns",
                                 size_text(workload, dims), shortest_side(workload)));
  return dims;
}

Options offload_options() {
  return {
      {"workload", "LIST", "Any of add, expsin, rank1 and jacobi (default: all four)"},
      {"elements", "N",
       "Elements of a vector, or of a square matrix (default: 1e8 for add, 1e6 for expsin, 4000 x 4000 for "
       "rank1 and jacobi)"},
      {"rows", "N", "Rows of the matrix of rank1 or the grid of jacobi (default: --columns)"},
      {"columns", "N", "Its columns (default: --rows)"},
      {"repeats", "N",
       "Calls, or iterations, in the job (default: 1 for add, 1000 for expsin, 100 for rank1 and jacobi)"},
      {"way", "every_call|once|resident",
       "When the real run copies its data: around every call, once (the default), or never. All three are "
       "predicted"},
      {"measure-to", "N", "Seek the break-even size up to N elements (default: 128 MiB per array)"},
      {"predict-only", "", "Predict the job's time without running it"},
      {"run-only", "", "Only run one job, in this process, and print its times as a line of JSON"},
      {"output,o", "FILE.csv", "Save the measurements"},
      json_option};
}

// One for each workload, in the order given.
std::vector<Job> offload_jobs(const Arguments& arguments) {
  const std::vector<Workload> workloads = chosen_workloads(arguments);
  if (arguments.has("rows") || arguments.has("columns")) {
    if (std::ranges::none_of(workloads, is_matrix))
      throw InputError("--rows and --columns are for rank1 and jacobi; size add and expsin with --elements");
    if (std::ranges::all_of(workloads, is_matrix) && arguments.has("elements"))
      throw InputError("the size is given twice; use either --elements, or --rows and --columns");
  }
  std::vector<Job> jobs;
  for (const Workload workload : workloads) {
    Job& job = jobs.emplace_back(default_job(workload));
    job.dims = asked_dims(workload, arguments).value_or(job.dims);
    job.repeats.value = arguments.count("repeats", 1'000'000'000).value_or(job.repeats.value);
    job.way = arguments.choice<Way>("way").value_or(job.way);
  }
  return jobs;
}

// A size that was asked for and does not fit is an InputError. A default one shrinks, with a notice.
void fit_job(Job& job, const Arguments& arguments, const Room& room) {
  const auto reason = misfit(job.workload, job.dims, room);
  if (!reason)
    return;
  const std::string problem =
      fmt::format("{} of {} {}", name(job.workload), size_text(job.workload, job.dims), *reason);
  const auto largest = largest_fitting(job.workload, job.dims, room);
  if (!largest)
    throw InputError(problem + "; no size fits, so free some memory");
  if (asked_dims(job.workload, arguments))
    throw InputError(fmt::format("{}; use at most {}", problem, size_text(job.workload, *largest)));
  // Short of the limit, because free memory changes before the real run.
  job.dims = scaled(job.workload, *largest, 0.75);
  notice(fmt::format("The default {}, so it shrinks to {}.", problem, size_text(job.workload, job.dims)));
}

void require_support(const Job& job, const DeviceInfo& device) {
  if (element_type(job.workload) == ElementType::float64 && !device.has_fp64)
    throw Refusal(fmt::format("{} needs double precision, which {} lacks", name(job.workload), device.name));
}

// Throws Mismatch.
PhaseTimes run_job_here(const Job& job, const DeviceInfo& device, Seconds platform, Watchdog& watchdog) {
  require_support(job, device);
  PhaseTimes phases =
      run_job(job, *make_work(job.workload, job.dims), [&] { return open_session(device, watchdog); });
  phases[Phase::platform] = job.way == Way::resident ? Seconds{} : platform;
  return phases;
}

Json serve_real_run(Worker& worker) try {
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
  const PhaseTimes phases = run_job_here(job, device, platform, watchdog);
  return list_json(phases.values, [](Seconds time) { return time.count(); });
} catch (const Mismatch& mismatch) {
  return {{"mismatch", mismatch.what()}};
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
                                    {"rows", job.dims.rows},
                                    {"columns", job.dims.columns},
                                    {"repeats", job.repeats.value},
                                    {"way", job.way},
                                    {"device", std::to_string(settings.device.index)},
                                    {"timeout", settings.timeout.count()}},
                                   os::Streams::captured);
  if (!end.result)
    throw Fault(std::string{
        trimmed(fmt::format("{} failed in a new process: {}\n{}", job_text(job),
                            end.failure ? end.failure->message : end.crash_cause(), end.process.errors))});
  if (end.result->contains("mismatch"))
    throw Mismatch(end.result->at("mismatch").get<std::string>());
  PhaseTimes phases;
  std::ranges::transform(end.result->get<std::vector<double>>(), phases.values.begin(),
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
    survey.capacity = largest_fitting(job.workload, job.dims, settings.room).value_or(job.dims).elements();
    // The context closes before other processes start: a device in exclusive mode allows only one.
    measure_parts(survey, size_ladder(job, settings.reach, settings.room),
                  *open_session(device, task.watchdog()),
                  [&](Share done, std::string_view label) { task.show(done, label); });
    time_processes(survey, settings, task);
    return survey;
  } catch (const Mismatch& mismatch) {
    return without_figures(Status::wrong, mismatch);
  } catch (const Refusal& refusal) {
    return without_figures(Status::skipped, refusal);
  } catch (const DeviceError& error) {
    return without_figures(Status::failed, error);
  }
}

// For --run-only.
Status print_one_run(const Job& job, const Settings& settings, Watchdog& watchdog) {
  const auto say = [](Status status, std::string_view note, const Json& times) {
    print(json_text(joined_json({{"status", name(status)}, {"note", note}}, times), JsonLayout::one_line) +
          "\n");
    return status;
  };
  try {
    return say(Status::ok, "",
               timed_run_json(run_job_here(job, settings.device, settings.first_platform, watchdog)));
  } catch (const Mismatch& mismatch) {
    return say(Status::wrong, mismatch.what(), Json::object());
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
        statuses.insert(print_one_run(job, settings, task.watchdog()));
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
                       "clsweep offload --workload rank1 --rows 4000 --repeats 20 --way every_call",
                       "clsweep offload --workload jacobi --rows 10000 --repeats 10001 -o jacobi.csv"},
          .options = offload_options() + device_options(),
          .run = run_offload};
}

}  // namespace clsweep::offload
