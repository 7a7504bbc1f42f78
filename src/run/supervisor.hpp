#pragma once

// A kernel or a driver can kill the process, hang or lose the device. So the measuring is done in a child,
// and its parent records the point that ended it and starts another, which resumes.

#include "run/runner.hpp"

namespace clsweep {

// A point that a device is measuring.
struct InFlight {
  std::string device;
  std::string place;
  std::string csv;
  std::string line;  // Its row, should it end the process, with `cause_mark` for its note.
  // Set where the process knows why it ends: "hung", and the cause.
  std::string how;
  std::string cause;
};

inline constexpr std::string_view cause_mark = "\x01";

// "NVIDIA H100 hung at ...: no answer within ..."
std::string describe(const InFlight& point);

// The child's line to its parent. Several threads may use it.
class Supervisor {
 public:
  void tell(const DeviceJob& job, const InFlight& point);
  void count_row();

 private:
  friend Outcome supervised(RunOptions options, const std::function<Outcome(const RunOptions&)>& measure);
  void publish();

  std::mutex mutex_;
  std::map<const DeviceJob*, InFlight> points_;
  bool wrote_a_row_ = false;
  bool ended_in_order_ = false;
  os::SharedNote note_;
};

// Returns in both processes: in the child what `measure` returns or throws, in the parent how the last child
// ended. No OpenCL call may come before it. A run with no output gets a temporary one to resume from.
Outcome supervised(RunOptions options, const std::function<Outcome(const RunOptions&)>& measure);

}  // namespace clsweep
