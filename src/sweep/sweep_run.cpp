#include "sweep/sweep_run.hpp"

#include <atomic>

#include <fmt/format.h>

#include "base/console.hpp"
#include "device/choice.hpp"
#include "device/launcher.hpp"
#include "kernel/device.hpp"
#include "point/sweep_csv.hpp"

namespace clsweep {
namespace {

Request request_for(const SweepOptions& options, const DeviceJob& job) {
  Request request = options.request;
  request.sizes = job.plan.array_sizes;
  return request;
}

// Devices and ranks that measure at once share the host's memory.
Bytes memory_for(const DeviceInfo& device, const std::vector<DeviceInfo>& all, Schedule schedule) {
  const auto at_once =
      schedule == Schedule::concurrent ? std::ranges::count(all, true, &DeviceInfo::shares_host_memory) : 1;
  const std::uint64_t sharers =
      static_cast<std::uint64_t>(at_once) * launcher_rank().value_or(Rank{}).local_size;
  return usable_memory(device) / (device.shares_host_memory ? sharers : 1);
}

Bytes default_size(const Request& request, const DeviceInfo& device, Purpose purpose, Bytes memory) {
  const Bytes preferred = preferred_size(device, purpose);
  const Bytes size = shrink_to_fit(preferred, arrays_needed(request.kernels), device, memory);
  if (size < preferred)
    notice(fmt::format("The default array size shrinks from {} to {} to fit the memory of {}.",
                       describe(preferred), describe(size), device.name));
  return size;
}

// A mistake in the user's kernel is bad input, to be found before any file is touched.
void compile_user_kernels(Device& device, const Request& request) {
  for (const Kernel& kernel : request.kernels) {
    if (kernel.author != Author::user)
      continue;
    const auto variants = variants_of(request, device.info());
    const auto first = std::ranges::find_if(variants, [&](const Variant& variant) {
      return variant.kernel == kernel.name &&
             !why_impossible({variant, {}, Workgroups{1}, GroupSize{1}}, device.info());
    });
    try {
      if (first != variants.end())
        device.compile(kernel, *first);
    } catch (const BuildFault& fault) {
      throw InputError(fault.what());
    }
    if (!kernel.has(Role::first))
      notice(fmt::format(
          "{} takes no window (the arguments first and count), so every launch covers the whole array.",
          kernel.name));
  }
}

Row row_of(const Measurement& measurement, const DeviceJob& job) {
  const SeriesFacts series{job.plan.origin, work_key(measurement.point, measurement.method),
                           job.device.compute_units, job.device.pin_bandwidth};
  Row row{.series = std::make_shared<SeriesFacts>(series),
          .launch = launch_of(measurement.point),
          .status = measurement.status,
          .flags = measurement.flags};
  RowDetail detail{.timestamp = timestamp_now(), .note = measurement.note};
  if (const auto& timing = measurement.timing) {
    row.bandwidth = timing->bandwidth;
    row.interval = timing->interval;
    detail = {detail.timestamp, timing->bytes_per_launch,
              timing->median,   timing->samples.size(),
              timing->timer,    detail.note};
  }
  row.detail = std::make_shared<RowDetail>(detail);
  return row;
}

// One device's rows, in the file and in memory.
class DeviceRows {
 public:
  DeviceRows(const DeviceJob& job, Task& task, const SweepOptions& options, std::vector<Row>& rows)
      : job_(job), task_(task), options_(options), rows_(rows) {
    if (task.earlier_text().empty())
      return;
    const std::array kinds{sweep_file()};
    const std::array earlier{load_text(job.csv->string(), std::string{task.earlier_text()}, kinds)};
    for (const Row& row : content_of<Row>(earlier)) {
      if (row.source().device == job.device.name &&
          row.source().device_id == job.plan.origin->source.device_id) {
        earlier_[{row.work(), row.launch}] = {row.bandwidth};
        rows.push_back(row);
      }
    }
  }

  void begin(const Point& point) {
    task_.begin(describe(point), sweep_cells(row_of({point, method_at(point), Status::failed}, job_)));
  }

  [[nodiscard]] std::optional<Recalled> recall(const Point& point) const {
    const auto found = earlier_.find({work_key(point, method_at(point)), launch_of(point)});
    return found == earlier_.end() ? std::nullopt : std::optional{found->second};
  }

  void record(const Measurement& measurement, Share done) {
    const Row row = row_of(measurement, job_);
    task_.write(std::array{sweep_cells(row)},
                measurement.timing ? measurement.timing->samples : std::vector<Seconds>{});
    rows_.push_back(row);
    task_.show(done, describe(measurement.point));
  }

 private:
  [[nodiscard]] Method method_at(const Point& point) const {
    return method_for(options_.request.kernel_of(point.variant), options_.settings);
  }

  const DeviceJob& job_;
  Task& task_;
  const SweepOptions& options_;
  std::vector<Row>& rows_;
  std::map<std::pair<WorkKey, Launch>, Recalled> earlier_;
};

}  // namespace

Run plan_sweep(const Arguments& arguments, const SweepOptions& options,
               const std::optional<std::string>& output, Purpose purpose) {
  const std::vector<DeviceInfo> devices = choose_devices(arguments);
  Run run{options.run, purpose == Purpose::tune ? "tune" : "sweep", devices, output};
  for (DeviceJob& job : run.jobs) {
    if (options.pin_bandwidth)
      job.device.pin_bandwidth = options.pin_bandwidth;
    const Bytes memory = memory_for(job.device, devices, options.run.schedule);
    job.plan.options = deciding_options(options);
    job.plan.array_sizes = options.request.sizes;
    if (job.plan.array_sizes.empty())
      job.plan.array_sizes = {default_size(options.request, job.device, purpose, memory)};
    check_sizes(request_for(options, job), job.device, memory);
    grid_points(request_for(options, job), job.device);  // Refuses a grid that is too large.
    if (job.csv)
      refuse_input_as_output(arguments, *job.csv);
  }
  run.prepare(RecordNeed::required);
  return run;
}

SweepResult measure_sweep(const Run& run, const SweepOptions& options, const SweepWork& work) {
  std::vector<std::unique_ptr<Device>> devices(run.jobs.size());
  std::vector<std::vector<Row>> rows(run.jobs.size());
  const auto index_of = [&](const DeviceJob& job) {
    return static_cast<std::size_t>(&job - run.jobs.data());
  };
  const auto open = [&](const DeviceJob& job, Task&) {
    auto device = open_device(job.device);
    compile_user_kernels(*device, options.request);
    devices[index_of(job)] = std::move(device);
  };
  const auto measure = [&](const DeviceJob& job, Task& task) {
    // Closed under the watchdog's eye, and before the next device wants its memory.
    const auto device = std::move(devices[index_of(job)]);
    DeviceRows its_rows{job, task, options, rows[index_of(job)]};
    notice(fmt::format("Measuring {} ({}).", job.device.name, job.device.platform));
    Sampler sampler{
        *device, options.settings, task.watchdog(), {std::bind_front(&DeviceRows::begin, &its_rows), warn}};
    work(sampler, request_for(options, job), job.device,
         {std::bind_front(&DeviceRows::recall, &its_rows), std::bind_front(&DeviceRows::record, &its_rows)});
    task.begin("");
    task.watchdog().expect();
  };
  const Completion completion = run.measure(sweep_header(), open, measure);

  SweepResult result;
  std::set<Status> statuses;
  for (std::vector<Row>& part : rows)
    std::ranges::move(part, std::back_inserter(result.rows));
  for (const Row& row : result.rows)
    statuses.insert(row.status);
  result.outcome = outcome_of(statuses, completion);
  return result;
}

SweepResult measure_grid(const Run& run, const SweepOptions& options) {
  struct ResumeAdvice {
    std::atomic<int> unfinished = 0;
    ~ResumeAdvice() {
      if (unfinished > 0)
        notice("The rows so far are saved; the same command with --resume measures the rest.");
    }
  } advice;
  return measure_sweep(
      run, options, [&](Sampler& sampler, const Request& request, const DeviceInfo&, const Journal& journal) {
        ++advice.unfinished;
        sweep(sampler, request, journal);
        --advice.unfinished;
      });
}

Command sweep_command(const RowView& summary) {
  const auto run_sweep = [summary](const Arguments& arguments) {
    const SweepOptions options = read_sweep_options(arguments);
    const Run run = plan_sweep(arguments, options, arguments.required("output"), Purpose::sweep);
    const SweepResult result = measure_grid(run, options);
    print(summary(result.rows, arguments));
    run.announce_files();
    return result.outcome;
  };
  const Option output{"output,o", "FILE.csv",
                      "Where the rows go; %h, %d and %r stand for host, device index and rank"};
  return {
      .name = "sweep",
      .synopsis = "-o FILE.csv [OPTIONS]",
      .summary = "Measure bandwidth over a grid of workgroup counts and sizes",
      .examples = {"clsweep sweep -o gpu.csv",
                   "clsweep sweep --kernel dot --type double --groups 8..256+8 --group-size 256 -o dot.csv",
                   "clsweep sweep --size 1MiB..1GiBx4 --groups 1024 --group-size 256 -o sizes.csv",
                   "clsweep sweep -d all -o run-%d.csv"},
      .options = Options{output} + sweep_options() + Options{resume_option()},
      .run = run_sweep};
}

}  // namespace clsweep
