#include "run/runner.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <list>

#include <fmt/format.h>

#include "base/console.hpp"
#include "device/device_info.hpp"
#include "device/faults.hpp"
#include "device/launcher.hpp"

namespace clsweep {
namespace {

// An anonymous key has no host name and no UUID.
DeviceKey key_of(const DeviceInfo& device, Privacy privacy) {
  const bool named = privacy == Privacy::named;
  // The slices of one MIG card share its PCI address.
  const bool by_uuid = named && !device.uuid.empty() && (device.pci_address.empty() || device.mig == true);
  return {.host = named ? os::host_name() : "",
          .device = device.name,
          .device_id = by_uuid ? device.uuid : device.pci_address};
}

// Two like devices with no address would merge into one series, so they are told apart by their index.
DeviceKey distinct_key(const DeviceInfo& device, const std::vector<DeviceInfo>& chosen, Privacy privacy,
                       const std::optional<Rank>& rank) {
  DeviceKey key = key_of(device, privacy);
  const auto twins =
      std::ranges::count_if(chosen, [&](const DeviceInfo& other) { return key_of(other, privacy) == key; });
  if (twins > 1 || (rank && key.device_id.empty()))
    key.device_id += fmt::format("#{}", rank ? rank->local : device.index);
  return key;
}

// One bar for all devices.
struct Progress {
  std::mutex mutex;
  ProgressBar bar;
  std::map<const DeviceJob*, Share> done;
};

class DeviceTask final : public Task {
 public:
  DeviceTask(const Run& run, const DeviceJob& its_job, const Cells& header, Progress& progress)
      : job(its_job), run_(run), header_(header), progress_(progress) {}

  // False if the device failed.
  bool attempt(const Work& work) {
    begin("", {});
    watchdog_.emplace(run_.options.timeout, [this] { abandon(); });
    bool survived = true;
    try {
      work(job, *this);
    } catch (const Fault& fault) {
      print_error(ending("failed", fault.what()));
      survived = false;
    } catch (const DeviceError& error) {
      print_error(error.what());
      survived = false;
    }
    watchdog_.reset();
    return survived;
  }

  void begin(std::string place, Cells row_if_lost) override {
    const std::lock_guard lock{mutex_};
    place_ = std::move(place);
    row_if_lost_ = std::move(row_if_lost);
  }

  void write(std::span<const Cells> rows, std::span<const Seconds> samples) override {
    if (file)
      file->add(place_in_file, rows, samples);
    const std::lock_guard lock{mutex_};
    row_if_lost_.clear();
  }

  void show(Share done, std::string_view label) override {
    const std::lock_guard lock{progress_.mutex};
    progress_.done[&job] = done;
    Share all;
    for (const auto& part : progress_.done)
      all = all + part.second / static_cast<double>(run_.jobs.size());
    progress_.bar.show(all, label);
  }

  Watchdog& watchdog() override { return watchdog_.value(); }
  [[nodiscard]] std::string_view earlier_text() const override {
    return file ? file->earlier_text() : std::string_view{};
  }

  const DeviceJob& job;
  std::shared_ptr<RunFile> file;
  std::size_t place_in_file = 0;
  bool is_open = false;
  bool finished = false;

 private:
  [[nodiscard]] std::string ending(std::string_view how, std::string_view cause) const {
    return fmt::format("{} {}{}: {}", job.device.name, how, place_.empty() ? "" : " at " + place_, cause);
  }

  // The main thread is stuck in the driver, and the driver's exit handlers would hang too.
  [[noreturn]] void abandon() {
    const std::lock_guard lock{mutex_};
    const std::string cause = "no answer within the --timeout of " + describe(run_.options.timeout);
    try {
      if (file && !row_if_lost_.empty()) {
        row_if_lost_.at(static_cast<std::size_t>(std::ranges::find(header_, "note") - header_.begin())) =
            csv_cell(cause);
        file->add(place_in_file, {&row_if_lost_, 1}, {});
        file->save(Completion::unfinished);
      }
    } catch (const InputError& error) {
      print_error(error.what());
    }
    print_error(ending("hung", cause));
    std::_Exit(static_cast<int>(Outcome::device_failed));
  }

  const Run& run_;
  const Cells& header_;
  Progress& progress_;
  std::mutex mutex_;
  std::string place_;
  Cells row_if_lost_;
  std::optional<Watchdog> watchdog_;
};

void open_files(const Run& run, const Cells& header, std::list<DeviceTask>& tasks) {
  for (const RunOutput& output : run.outputs) {
    const auto file = std::make_shared<RunFile>(output, header, run.options.command_line);
    std::size_t place = 0;
    for (DeviceTask& task : tasks) {
      if (task.job.csv == output.csv) {
        task.file = file;
        task.place_in_file = place++;
      }
    }
  }
}

void save_records(std::list<DeviceTask>& tasks) {
  for (DeviceTask& task : tasks) {
    const auto is_done = [&](const DeviceTask& other) { return other.file != task.file || other.finished; };
    if (task.file && task.place_in_file == 0)
      task.file->save(std::ranges::all_of(tasks, is_done) ? Completion::finished : Completion::unfinished);
  }
}

}  // namespace

Option timeout_option() {
  return {"timeout", "SECONDS", "Give up on a launch or build that hangs for this long (default: 60)"};
}

RunOptions::RunOptions(const Arguments& arguments)
    : command_line(arguments.command_line()),
      timeout(arguments.positive("timeout").value_or(60)),
      schedule(arguments.has("concurrent") ? Schedule::concurrent : Schedule::one_by_one),
      privacy(arguments.has("anonymous") ? Privacy::anonymous : Privacy::named),
      opening(arguments.has("force") ? Opening::replace : Opening::refuse) {
  if (arguments.has("resume") && arguments.has("force"))
    throw InputError("--resume keeps the output and --force replaces it; give only one");
  if (arguments.has("resume"))
    opening = Opening::resume;
}

Run::Run(RunOptions run_options, std::string_view measuring_command, const std::vector<DeviceInfo>& devices,
         const std::optional<std::string>& output)
    : options(std::move(run_options)) {
  const auto rank = launcher_rank();
  for (const DeviceInfo& device : devices) {
    const Origin origin{distinct_key(device, devices, options.privacy, rank), device.platform, device.driver,
                        std::string{measuring_command}};
    jobs.push_back({device,
                    {std::make_shared<Origin>(origin)},
                    output ? std::optional{expand_output(*output, device, rank)} : std::nullopt});
  }
}

void Run::prepare(RecordNeed need) {
  for (DeviceJob& job : jobs) {
    if (!job.csv)
      continue;
    job.plan.properties = device_json(job.device, options.privacy);
    const auto shared = std::ranges::find(outputs, job.csv, &RunOutput::csv);
    (shared == outputs.end() ? outputs.emplace_back(RunOutput{*job.csv, options.opening, need}) : *shared)
        .plans.push_back(job.plan);
  }
  for (RunOutput& output : outputs) {
    prepare_run_output(output);
    auto plan = output.plans.begin();
    for (DeviceJob& job : jobs)
      if (job.csv == output.csv)
        job.plan = *plan++;
  }
}

Completion Run::measure(const Cells& header, const Work& open, const Work& work) const {
  Progress progress;
  std::list<DeviceTask> tasks;
  for (const DeviceJob& job : jobs) {
    DeviceTask& task = tasks.emplace_back(*this, job, header, progress);
    task.is_open = !open || task.attempt(open);
  }
  if (std::ranges::none_of(tasks, &DeviceTask::is_open))
    return Completion::unfinished;
  os::catch_interrupts();  // After the drivers have loaded: LLVM sets handlers of its own.
  open_files(*this, header, tasks);
  try {
    // A deferred task runs when its result is asked for, and so after the one before it.
    const auto policy = options.schedule == Schedule::concurrent ? std::launch::async : std::launch::deferred;
    std::vector<std::future<void>> running;
    for (DeviceTask& task : tasks)
      if (task.is_open)
        running.push_back(std::async(policy, [&task, &work] { task.finished = task.attempt(work); }));
    for (std::future<void>& result : running)
      result.get();
  } catch (const Interrupted&) {
    save_records(tasks);
    throw;
  }
  save_records(tasks);
  return std::ranges::all_of(tasks, &DeviceTask::finished) ? Completion::finished : Completion::unfinished;
}

void Run::announce_files() const {
  for (const RunOutput& output : outputs)
    if (std::filesystem::exists(output.csv))
      notice("Wrote " + output.csv.string() + ".");
}

Outcome outcome_of(const std::set<Status>& statuses, Completion completion) {
  if (completion == Completion::unfinished)
    return Outcome::device_failed;
  if (statuses.contains(Status::wrong))
    return Outcome::finding;
  return statuses.contains(Status::failed) ? Outcome::device_failed : Outcome::success;
}

}  // namespace clsweep
