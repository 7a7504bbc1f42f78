#include "run/runner.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <list>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/console.hpp"
#include "base/os/os.hpp"
#include "device/choice.hpp"
#include "device/device_info.hpp"
#include "device/faults.hpp"
#include "device/launcher.hpp"
#include "run/supervisor.hpp"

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

// Like devices with no address, or with one between them, would merge into one series.
DeviceKey distinct_key(const DeviceInfo& device, const std::vector<DeviceInfo>& chosen, Privacy privacy,
                       const std::optional<Rank>& rank) {
  DeviceKey key = key_of(device, privacy);
  const auto twins =
      std::ranges::count_if(chosen, [&](const DeviceInfo& other) { return key_of(other, privacy) == key; });
  // A rank that sees only its own device cannot tell whether another has the same address.
  const bool hides_twins = rank && rank->local_size > 1 && rank->view == DeviceView::own;
  if (device.address_use == AddressUse::shared && !hides_twins)
    key.device_id += "#" + place_on_host(device);
  else if (twins > 1)
    key.device_id += fmt::format("#{}", device.index);
  else if ((rank && key.device_id.empty()) || (hides_twins && device.address_use != AddressUse::own))
    key.device_id += fmt::format("#{}", rank->local);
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
  DeviceTask(const Run& run, const DeviceJob& its_job, const Header& header, Progress& progress)
      : job(its_job), run_(run), header_(header), progress_(progress) {}

  // False if the device failed.
  bool attempt(const Work& work) {
    begin("", {});
    watchdog_.emplace(run_.options.timeout,
                      [this] { abandon(Ending::hung, timeout_note(run_.options.timeout)); });
    bool survived = false;
    try {
      work(job, *this);
      survived = true;
    } catch (const DeviceLost& loss) {
      abandon(Ending::lost, fmt::format("{}, and then the device was lost", loss.what()));
    } catch (const Fault& fault) {
      print_error(describe(InFlight{
          .device = job.device.name, .place = point_.place, .how = Ending::failed, .cause = fault.what()}));
    } catch (const DeviceError& error) {
      print_error(error.what());
    }
    watchdog_.reset();
    update([&] { point_ = {}; });
    return survived;
  }

  void begin(std::string place, Cells row_if_lost) override {
    InFlight point{job.device.name, std::move(place)};
    if (run_file && !row_if_lost.empty()) {
      point.csv = job.csv->string();
      point.columns = header_.names;
      point.row = std::move(row_if_lost);
    }
    update([&] { point_ = point; });
  }

  void write(std::span<const NewRow> rows, EarlierRow earlier) override {
    if (run_.options.supervisor != nullptr)
      run_.options.supervisor->count_row();
    update([&] { point_.row.clear(); });
    if (run_file)
      run_file->add(place_in_file, rows, earlier);
  }

  void show(Share done, std::string_view label) override {
    if (run_.options.supervisor != nullptr)
      run_.options.supervisor->count_done(job.device, done);
    const std::lock_guard lock{progress_.mutex};
    progress_.done[&job] = done;
    Share all;
    for (const auto& part : progress_.done)
      all = all + part.second / static_cast<double>(run_.jobs.size());
    progress_.bar.show(all, label);
  }

  Watchdog& watchdog() override { return watchdog_.value(); }
  [[nodiscard]] const RunFile* file() const override { return run_file.get(); }

  const DeviceJob& job;
  std::shared_ptr<RunFile> run_file;
  std::size_t place_in_file = 0;
  bool is_open = false;
  bool finished = false;

 private:
  template <class Change>
  void update(const Change& change) {
    const std::lock_guard lock{mutex_};
    change();
    if (run_.options.supervisor != nullptr)
      run_.options.supervisor->tell(job, point_);
  }

  // From any thread: the main one may be stuck in the driver, whose exit handlers would hang too.
  [[noreturn]] void abandon(Ending how, const std::string& cause) {
    try {
      update([&] {
        point_.how = how;
        point_.cause = cause;
        if (how == Ending::hung)
          point_.fill_in("timeout_seconds", csv_cell(run_.options.timeout));
      });
      if (run_file)
        run_file->save(Completion::unfinished);
    } catch (const InputError& error) {
      print_error(error.what());
    }
    if (run_.options.supervisor == nullptr)
      print_error(describe(point_));
    os::exit_at_once(static_cast<int>(Outcome::device_failed));
  }

  const Run& run_;
  const Header& header_;
  Progress& progress_;
  std::mutex mutex_;
  InFlight point_;
  std::optional<Watchdog> watchdog_;
};

void open_files(const Run& run, const Header& header, std::list<DeviceTask>& tasks) {
  for (const RunOutput& output : run.outputs) {
    const auto file = std::make_shared<RunFile>(output, header, run.options.command_line);
    std::size_t place = 0;
    for (DeviceTask& task : tasks) {
      if (task.job.csv == output.csv) {
        task.run_file = file;
        task.place_in_file = place++;
      }
    }
  }
}

void save_records(std::list<DeviceTask>& tasks) {
  for (DeviceTask& task : tasks) {
    const auto is_done = [&](const DeviceTask& other) {
      return other.run_file != task.run_file || other.finished;
    };
    if (task.run_file && task.place_in_file == 0)
      task.run_file->save(std::ranges::all_of(tasks, is_done) ? Completion::finished
                                                              : Completion::unfinished);
  }
}

}  // namespace

Option timeout_option() {
  return {"timeout", "SECONDS", "Give up on a launch or build that hangs for this long (default: 60)"};
}

Options device_options() {
  return under_heading("Device options", {device_option(),
                                          timeout_option(),
                                          {"anonymous", "", "Write no host name or device UUID"},
                                          {"force", "", "Replace existing output"}});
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

std::string timeout_note(Seconds timeout) {
  return "no answer within the --timeout of " + describe(timeout);
}

Run::Run(RunOptions run_options, std::string_view measuring_command, const std::vector<DeviceInfo>& devices,
         const std::optional<std::string>& output)
    : options(std::move(run_options)) {
  const auto rank = launcher_rank();
  std::optional<std::string> pattern = output;
  if (options.scratch)
    pattern = boost::replace_all_copy(options.scratch->string(), "%", "%%") + "/%r.csv";
  for (const DeviceInfo& device : devices) {
    const Origin origin{distinct_key(device, devices, options.privacy, rank), device.platform, device.driver,
                        std::string{measuring_command}};
    jobs.push_back({device,
                    {std::make_shared<Origin>(origin)},
                    pattern ? std::optional{expand_output(*pattern, device, rank)} : std::nullopt});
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

Completion Run::measure(const Header& header, const Work& open, const Work& work) const {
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
    if (!options.scratch && std::filesystem::exists(output.csv))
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
