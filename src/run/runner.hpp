#pragma once

// The one way in which a command measures: it names the devices, locks and records the outputs, shows
// progress, and deals with hangs and signals.

#include <set>

#include "base/command.hpp"
#include "device/device_info.hpp"
#include "device/watchdog.hpp"
#include "files/run_file.hpp"

namespace clsweep {

Option timeout_option();
// --device, --timeout, --anonymous and --force.
Options device_options();
// The note of a point that hung.
std::string timeout_note(Seconds timeout);

enum class Schedule { one_by_one, concurrent };

class Supervisor;

// --timeout, --concurrent, --anonymous, --force and --resume, for a command that has them.
struct RunOptions {
  explicit RunOptions(const Arguments& arguments);

  // For files beside the CSV. A run that resumes writes its own again.
  [[nodiscard]] Overwrite overwrite() const {
    return opening == Opening::refuse ? Overwrite::refuse : Overwrite::allow;
  }

  std::string command_line;
  Seconds timeout;
  Schedule schedule;
  Privacy privacy;
  Opening opening;
  // Set by a Supervisor.
  Supervisor* supervisor = nullptr;
  std::optional<std::filesystem::path> scratch;  // The folder for the rows of a run with no output.
};

// What a study's work on one device has of the run.
class Task {
 public:
  virtual ~Task() = default;

  // Names what is about to be measured: "a footprint of 4 KiB". Should that end a supervised process,
  // `row_if_lost` is written, with the cause as its note.
  virtual void begin(std::string place, Cells row_if_lost = {}) = 0;
  virtual void write(std::span<const NewRow> rows, EarlierRow earlier = EarlierRow::stays) = 0;
  virtual void show(Share done, std::string_view label) = 0;
  virtual Watchdog& watchdog() = 0;
  // Null for a run with no output.
  [[nodiscard]] virtual const RunFile* file() const = 0;
};

// One device's part of a run.
struct DeviceJob {
  DeviceInfo device;
  DevicePlan plan;
  std::optional<std::filesystem::path> csv;

  [[nodiscard]] Stamp stamp() const { return {timestamp_now(), plan.origin}; }
};

// With --concurrent it is called from several threads.
using Work = std::function<void(const DeviceJob&, Task&)>;

struct Run {
  // `measuring_command` goes into the record. `output` may hold %h, %d and %r.
  Run(RunOptions run_options, std::string_view measuring_command, const std::vector<DeviceInfo>& devices,
      const std::optional<std::string>& output);

  // Refuses outputs that cannot be written, before anything is measured. The jobs' plans must be complete.
  void prepare(RecordNeed need);
  // Runs `open` for each device before any file is touched, and then `work`. A device that fails is reported
  // and does not stop the others. Throws Interrupted and InputError.
  [[nodiscard]] Completion measure(const Header& header, const Work& open, const Work& work) const;

  // Says which CSV files were written.
  void announce_files() const;

  RunOptions options;
  std::vector<DeviceJob> jobs;
  std::vector<RunOutput> outputs;
};

// What rows of these statuses make of a run.
Outcome outcome_of(const std::set<Status>& statuses, Completion completion);

}  // namespace clsweep
