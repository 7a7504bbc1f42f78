#include "search/sweep_run.hpp"

#include <atomic>
#include <list>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/list.hpp"
#include "device/choice.hpp"
#include "device/launcher.hpp"
#include "kernel/exec/device.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/identity.hpp"
#include "point/axes.hpp"
#include "point/sweep_csv.hpp"

namespace clsweep {
namespace {

Request request_for(const SweepOptions& options, const DeviceJob& job) {
  Request request = options.request;
  request.sizes = job.plan.array_sizes;
  return request;
}

template <class T, class Spell>
std::string spelled(const std::vector<T>& values, const Spell& spell) {
  return values.empty() ? "default" : join(texts_of(values, spell), ",");
}

// The options that decide what the rows hold, in one spelling: a run resumes only under the same ones.
std::map<std::string, std::string> deciding_options(const SweepOptions& options) {
  const Request& request = options.request;
  const auto number = [](auto quantity) { return fmt::to_string(quantity.value); };
  const auto yes_if = [](bool holds) { return holds ? "yes" : "no"; };
  std::map<std::string, std::string> deciding{
      {"--kernel", spelled(request.kernels, kernel_identity)},
      {"--size", spelled(request.sizes, number)},
      {"--groups", spelled(request.groups, number)},
      {"--group-size", spelled(request.group_sizes, number)},
      {"--samples", options.settings.samples ? std::to_string(*options.settings.samples) : "default"},
      {"--pin-bandwidth", options.pin_bandwidth ? number(*options.pin_bandwidth) : "default"},
      {"--full-array", yes_if(options.settings.method == Method::full)},
      {"--timing",
       times_calls(options.settings.method) ? std::string{name(options.settings.method)} : "default"},
      {"--concurrent", yes_if(options.run.schedule == Schedule::concurrent)},
      {"--anonymous", yes_if(options.run.privacy == Privacy::anonymous)}};
  for (const Shape& shape : request.shapes)
    deciding["--group-size"] += "," + describe(shape);
  for (const SweepAxis& axis : sweep_axes())
    if (axis.parse != nullptr)
      deciding[fmt::format("--{}", axis.name)] = spelled(request.given(axis.name), trimmed);
  return deciding;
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
  const Bytes preferred = preferred_size(request, device, purpose);
  const Bytes size = shrink_to_fit(preferred, arrays_needed(request.kernels, preferred), device, memory);
  if (size < preferred)
    notice(fmt::format("The default array size shrinks from {} to {} to fit the memory of {}.",
                       describe(preferred), describe(size), device.name));
  return size;
}

Row row_of(const Measurement& measurement, const DeviceJob& job) {
  const SeriesFacts series{job.plan.origin,
                           work_key(measurement.point, measurement.method),
                           job.device.compute_units,
                           job.device.pin_bandwidth,
                           std::nullopt,
                           job.device.reported_units};
  Row row{.series = std::make_shared<SeriesFacts>(series),
          .launch = launch_of(measurement.point),
          .status = measurement.status,
          .flags = measurement.flags};
  RowDetail detail{.timestamp = timestamp_now(), .note = measurement.note};
  if (const auto& timing = measurement.timing) {
    row.bandwidth = timing->bandwidth;
    row.interval = timing->interval;
    detail = {detail.timestamp, timing->bytes_per_launch,
              timing->typical,  timing->samples.size(),
              timing->timer,    detail.note};
  }
  detail.yardstick = measurement.yardstick;
  detail.resources = measurement.resources;
  row.detail = std::make_shared<RowDetail>(detail);
  return row;
}

// A row that clsweep wrote, back as it was measured.
Measurement measurement_of(const Row& row, const std::filesystem::path& csv) try {
  Measurement measurement{.point = {{.own = row.work().own},
                                    row.work().array.value(),
                                    row.launch.groups.value(),
                                    row.launch.group_size.value(),
                                    row.launch.shape},
                          .method = from_word<Method>(row.work().method),
                          .status = row.status,
                          .flags = row.flags,
                          .note = row.note()};
  for (const SweepAxis& axis : sweep_axes())
    if (axis.set != nullptr)
      axis.set(measurement.point.variant, axis.text(row.work()));
  if (row.bandwidth)
    measurement.timing = {.bytes_per_launch = row.detail->bytes_per_launch.value_or(Bytes{}),
                          .typical = row.detail->seconds_per_launch.value_or(Seconds{}),
                          .bandwidth = *row.bandwidth,
                          .interval = row.interval};
  return measurement;
} catch (const std::bad_optional_access&) {
  throw InputError(
      fmt::format("cannot resume {}: a row of it has been changed; choose another output", csv.string()));
}

// One device's rows, in the file and in memory.
class DeviceRows {
 public:
  DeviceRows(const DeviceJob& job, Task& task, const SweepOptions& options, std::vector<Row>& rows)
      : job_(job), task_(task), options_(options), rows_(rows) {
    journal.record = [this](const Measurement& measurement, Share done) {
      write({&measurement, 1},
            to_retry_.erase(measurement.point) > 0 ? EarlierRow::is_replaced : EarlierRow::stays, done);
    };
    journal.revise = [this](std::span<const Measurement> again, Share done) {
      write(again, EarlierRow::is_replaced, done);
    };
    if (task.file() == nullptr)
      return;
    journal.earlier_completion = task.file()->earlier_completion();
    for (const Row& row : content_of<Row>(
             std::array{load_text(job.csv->string(), task.file()->text(), std::array{sweep_file()})})) {
      if (row.source().device != job.device.name ||
          row.source().device_id != job.plan.origin->source.device_id)
        continue;
      rows.push_back(row);
      // Under another --timeout it is worth another try. They are compared as the file rounds them.
      if (row.detail->timeout && csv_cell(row.detail->timeout) != csv_cell(options.run.timeout))
        to_retry_.insert(measurement_of(row, *job.csv).point);
      else
        journal.earlier.push_back(measurement_of(row, *job.csv));
    }
  }

  void begin(const Point& point) {
    const Method method = method_for(options_.request.kernel_of(point.variant), options_.settings);
    task_.begin(describe(point), sweep_cells(row_of({point, method, Status::failed}, job_)));
  }

  Journal journal;

 private:
  void write(std::span<const Measurement> measurements, EarlierRow earlier, Share done) {
    std::vector<NewRow> lines;
    for (const Measurement& measurement : measurements) {
      const Row row = row_of(measurement, job_);
      lines.push_back({sweep_cells(row), measurement.timing.value_or(Timing{}).samples});
      if (earlier == EarlierRow::is_replaced)
        std::erase_if(rows_, [&](const Row& other) {
          return other.launch == row.launch && other.work() == row.work();
        });
      rows_.push_back(row);
    }
    task_.write(lines, earlier);
    task_.show(done, describe(measurements.back().point));
  }

  const DeviceJob& job_;
  Task& task_;
  const SweepOptions& options_;
  std::vector<Row>& rows_;
  std::set<Point> to_retry_;
};

}  // namespace

Outcome supervised_sweep(const Arguments& arguments, const std::function<Outcome(SweepOptions&)>& measure) {
  // Each worker reads these files again, and a pipe can be read only once.
  Arguments repeatable = arguments;
  std::list<TemporaryFolder> copies;
  for (const char* option : {"kernel-file", "descriptor"}) {
    const std::filesystem::path file = arguments.text(option).value_or("");
    if (std::error_code missing; std::filesystem::is_fifo(file, missing)) {
      const std::filesystem::path copy = copies.emplace_back().path / file.filename();
      replace_file(copy, read_file(file, MiB * 16));
      repeatable.values[option] = {copy.string()};
    }
  }
  return supervised(repeatable, [&](const RunOptions& run) {
    SweepOptions options = read_sweep_options(arguments);
    options.run = run;
    return measure(options);
  });
}

Run plan_sweep(const Arguments& arguments, SweepOptions& options, const std::optional<std::string>& output,
               Purpose purpose) {
  const std::vector<DeviceInfo> devices = choose_devices(arguments);
  declare_user_kernel(options.request, devices.front());
  options.settings.purpose = purpose;
  Run run{options.run, purpose == Purpose::tune ? "tune" : "sweep", devices, output};
  for (DeviceJob& job : run.jobs) {
    if (options.pin_bandwidth)
      job.device.pin_bandwidth = options.pin_bandwidth;
    const Bytes memory = memory_for(job.device, devices, options.run.schedule);
    job.plan.options = deciding_options(options);
    for (const Kernel& kernel : options.request.kernels)
      if (kernel.author == Author::user)
        job.plan.measured_otherwise.push_back(kernel.name);
    for (const DescriptorText text : {DescriptorText::hashed, DescriptorText::left_out})
      job.plan.older_spellings.emplace(
          "--kernel", spelled(options.request.kernels,
                              [&](const Kernel& kernel) { return identity_in_format_1(kernel, text); }));
    job.plan.array_sizes = options.request.sizes;
    if (job.plan.array_sizes.empty() && times_calls(options.settings.method))
      job.plan.array_sizes = parse_sizes("size", purpose == Purpose::tune ? "16KiB..256MiBx4" : "4MiB");
    if (job.plan.array_sizes.empty())
      job.plan.array_sizes = {default_size(options.request, job.device, purpose, memory)};
    check_sizes(request_for(options, job), job.device, memory);
    grid_points(request_for(options, job), job.device);  // Refuses a grid that is too large.
    if (job.csv)
      refuse_input_as_output(arguments, options.request, *job.csv);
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
  const auto open = [&](const DeviceJob& job, Task&) { devices[index_of(job)] = open_device(job.device); };
  const auto measure = [&](const DeviceJob& job, Task& task) {
    // Closed under the watchdog's eye, and before the next device wants its memory.
    const auto device = std::move(devices[index_of(job)]);
    DeviceRows its_rows{job, task, options, rows[index_of(job)]};
    notice(fmt::format("Measuring {} ({}).", job.device.name, job.device.platform));
    Sampler sampler{
        *device, options.settings, task.watchdog(), {std::bind_front(&DeviceRows::begin, &its_rows), warn}};
    work(sampler, request_for(options, job), job.device, its_rows.journal);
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

}  // namespace clsweep
