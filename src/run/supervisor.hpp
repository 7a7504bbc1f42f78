#pragma once

// A kernel or a driver can kill the process, hang or lose the device. So the measuring is done in a worker,
// and its parent records the point that ended it and starts another, which resumes.

#include <functional>
#include <map>
#include <mutex>

#include "base/worker.hpp"
#include "run/runner.hpp"

namespace clsweep {

enum class Ending { crashed, hung, lost, failed };
constexpr auto names_of(Ending /*tag*/) {
  return std::to_array<std::string_view>({"crashed", "hung", "was lost", "failed"});
}

// A point that a device is measuring.
struct InFlight {
  std::string device;
  std::string place;
  std::string csv;
  Cells columns;
  Cells row;  // To be written, with the cause as its note, should it end the process.
  Ending how = Ending::crashed;
  std::string cause;  // Set where the process knows why it ends.

  // Nothing happens if it has no row, or that no such column.
  void fill_in(std::string_view column, const std::string& cell);
};

// "NVIDIA H100 hung at ...: no answer within ..."
std::string describe(const InFlight& point);

// A measuring worker's line to its parent. Several threads may use it.
class Supervisor {
 public:
  explicit Supervisor(Worker& worker) : worker_(worker), done_(worker.input().at("done")) {}

  // The options of this try: one that follows a crash resumes.
  [[nodiscard]] RunOptions options(const Arguments& arguments);
  void tell(const DeviceJob& job, const InFlight& point);
  void count_row();
  void count_done(const DeviceInfo& device, Share done);
  // The share of the device's work that earlier tries last showed as done.
  [[nodiscard]] Share done_before(const DeviceInfo& device) const;

 private:
  Worker& worker_;
  std::mutex mutex_;
  std::map<const DeviceJob*, InFlight> points_;
  bool wrote_a_row_ = false;
  Json done_;  // By device index.
};

// Starts workers until one ends in order, and reports its failure, if any. The job measures with a
// Supervisor's options, and returns an Outcome, or null to have a new worker go on. `input` is an object.
Outcome supervise(std::string_view kind, Json input);

// Runs the command again in supervised workers, in which this call leads to `measure`. A run with no --output
// gets a temporary one to resume from.
Outcome supervised(const Arguments& arguments, const std::function<Outcome(const RunOptions&)>& measure);

// The job that runs the command of input["arguments"], and returns its Outcome. `main` defines it.
inline constexpr std::string_view command_job = "command";

// A parsed command line travels whole, since its --config may have been a pipe.
void to_json(Json& json, const Arguments& arguments);
void from_json(const Json& json, Arguments& arguments);

}  // namespace clsweep
