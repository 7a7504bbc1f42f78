#include "cli/device_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <list>
#include <mutex>

#include "analyze/saturation.hpp"
#include "cli/console.hpp"
#include "cli/device_choice.hpp"
#include "cli/exit_code.hpp"
#include "core/errors.hpp"
#include "opencl/sweep_device.hpp"
#include "present/summary.hpp"

namespace clsweep::cli {
namespace {

constexpr std::string_view resume_advice =
    "The rows so far are saved; the same command with --resume measures the rest.";

// One device's part of the run.
struct DeviceJob {
  const Assignment& assignment;
  std::size_t place;  // Among the assignment's plans.
  std::unique_ptr<measure::Device> device;
  std::shared_ptr<record::RunFile> file;
  std::vector<Row> rows;
  Share done;
  bool finished = false;

  [[nodiscard]] const record::DevicePlan& plan() const { return assignment.plans[place]; }
};

// A mistake in the user's kernel is bad input, to be found before any file is touched.
void compile_user_kernels(measure::Device& device, const plan::Request& request) {
  for (const plan::Kernel& kernel : request.kernels) {
    if (kernel.origin != plan::Origin::user)
      continue;
    const auto variants = plan::variants_of(request, device.info());
    const auto first = std::ranges::find_if(variants, [&](const Variant& variant) {
      return variant.kernel == kernel.name &&
             !plan::why_impossible({variant, {}, Workgroups{1}, GroupSize{1}}, device.info());
    });
    try {
      if (first != variants.end())
        device.compile(kernel, *first);
    } catch (const measure::BuildFault& fault) {
      throw InputError(fault.what());
    }
    if (!kernel.has(plan::Role::first))
      notice(fmt::format(
          "{} takes no window (the arguments first and count), so every launch covers the whole array.",
          kernel.name));
  }
}

class Run {
 public:
  Run(const SweepOptions& options, const std::vector<Assignment>& assignments) : options_(options) {
    for (const Assignment& assignment : assignments)
      for (std::size_t place = 0; place < assignment.plans.size(); ++place)
        jobs_.push_back({assignment, place});
  }

  void open_devices() {
    for (DeviceJob& job : jobs_) {
      const measure::Watchdog watchdog = watch(job);
      try {
        job.device = opencl::open_device(job.plan().device);
        compile_user_kernels(*job.device, options_.request);
      } catch (const DeviceError& error) {
        if (jobs_.size() == 1)
          throw;
        job.device.reset();
        print_error(fmt::format("{}: {}", job.plan().device.name, error.what()));
      }
    }
  }

  void open_files(const std::string& command) {
    std::shared_ptr<record::RunFile> file;
    for (DeviceJob& job : jobs_) {
      const Assignment& assignment = job.assignment;
      if (assignment.csv && job.place == 0) {
        file = std::make_shared<record::RunFile>(*assignment.csv, options_.opening, command, assignment.plans,
                                                 options_.privacy);
        job.rows = file->earlier_rows();
      }
      job.file = file;
    }
  }

  void measure_all(const DeviceWork& work) {
    // A deferred job runs when its result is asked for, and so after the one before it.
    const auto policy =
        options_.schedule == Schedule::concurrent ? std::launch::async : std::launch::deferred;
    std::vector<std::future<void>> running;
    for (DeviceJob& job : jobs_)
      if (job.device)
        running.push_back(std::async(policy, [this, &job, &work] { measure_device(job, work); }));
    for (std::future<void>& result : running)
      result.get();
  }

  void save_sidecars() {
    for (const DeviceJob& job : jobs_)
      if (job.file && job.place == 0)
        job.file->save(std::ranges::all_of(
            jobs_, [&](const DeviceJob& other) { return other.file != job.file || other.finished; }));
  }

  RunResult result() {
    RunResult result;
    for (DeviceJob& job : jobs_)
      std::ranges::move(job.rows, std::back_inserter(result.rows));
    const auto any = [&](Status status) { return std::ranges::count(result.rows, status, &Row::status) > 0; };
    const bool lost = !std::ranges::all_of(jobs_, &DeviceJob::finished);
    if (any(Status::wrong) && !lost)
      result.outcome = Outcome::finding;
    else if (any(Status::failed) || lost)
      result.outcome = Outcome::device_failed;
    return result;
  }

 private:
  // The point that hung gets a row, or a resumed run would hang on it again.
  [[nodiscard]] measure::Watchdog watch(const DeviceJob& job) const {
    return {
        options_.timeout, [this, &job](const std::optional<Point>& point) {
          const std::string cause = timeout_cause(options_.timeout);
          try {
            if (point && job.file) {
              job.file->add(
                  job.place,
                  {.point = *point, .method = method_at(*point), .status = Status::failed, .note = cause});
              job.file->save(false);
            }
          } catch (const InputError& error) {
            print_error(error.what());
          }
          abandon_hung_device(fmt::format("{} hung{}: {}", job.plan().device.name,
                                          point ? " at " + describe(*point) : "", cause));
        }};
  }

  [[nodiscard]] Method method_at(const Point& point) const {
    return measure::method_for(options_.request.kernel_of(point.variant), options_.settings);
  }

  void record(DeviceJob& job, const Measurement& measurement, Share done) {
    if (job.file)
      job.file->add(job.place, measurement);
    job.rows.push_back(record::make_row(job.plan(), measurement));
    const std::lock_guard lock{progress_mutex_};
    job.done = done;
    Share all;
    for (const DeviceJob& other : jobs_)
      all = all + other.done / static_cast<double>(jobs_.size());
    progress_.show(all, describe(measurement.point));
  }

  void measure_device(DeviceJob& job, const DeviceWork& work) {
    const measure::Journal journal{
        .recall = [&](const Point& point) -> std::optional<measure::Recalled> {
          const Row* row = job.file ? job.file->recall(job.place, point, method_at(point)) : nullptr;
          return row != nullptr ? std::optional{measure::Recalled{row->bandwidth}} : std::nullopt;
        },
        .record = [&](const Measurement& measurement, Share done) { record(job, measurement, done); }};
    const DeviceInfo& info = job.plan().device;
    notice(fmt::format("Measuring {} ({}).", info.name, info.platform));
    measure::Watchdog watchdog = watch(job);
    try {
      // Closed under the watchdog's eye, and before the next device wants its memory.
      const auto device = std::move(job.device);
      measure::Sampler sampler{*device, options_.settings, watchdog, warn};
      work(sampler, job.plan(), journal);
      watchdog.expect(std::nullopt);
      job.finished = true;
    } catch (const DeviceError& error) {
      print_error(error.what());
    }
  }

  const SweepOptions& options_;
  std::list<DeviceJob> jobs_;
  std::mutex progress_mutex_;
  ProgressBar progress_;
};

}  // namespace

RunResult run_on_devices(const Arguments& arguments, const SweepOptions& options,
                         const std::vector<Assignment>& assignments, const DeviceWork& work) {
  Run run{options, assignments};
  run.open_devices();
  os::catch_interrupts();  // After the drivers have loaded: LLVM sets handlers of its own.
  run.open_files(arguments.command_line());
  try {
    run.measure_all(work);
  } catch (const Interrupted&) {
    run.save_sidecars();
    throw;
  }
  run.save_sidecars();
  return run.result();
}

RunResult sweep_and_summarise(const Arguments& arguments, const SweepOptions& options,
                              const std::vector<Assignment>& assignments) {
  std::atomic<std::size_t> unfinished = 0;
  const auto advise = [&] {
    if (unfinished > 0)
      notice(resume_advice);
  };
  RunResult result;
  try {
    result = run_on_devices(arguments, options, assignments,
                            [&](auto& sampler, const auto& plan, const auto& journal) {
                              ++unfinished;
                              measure::sweep(sampler, request_for(options, plan), journal);
                              --unfinished;
                            });
  } catch (...) {
    advise();
    throw;
  }
  advise();
  if (!result.rows.empty())
    print(present::sweep_summary(result.rows, analyze::default_threshold));
  return result;
}

}  // namespace clsweep::cli
