#pragma once
// A trial may well crash or hang, since it gives a kernel what it was not written for. So trials run in a
// worker, which is started again without the one that ended it.

#include <functional>
#include <set>
#include <string>

#include "base/worker.hpp"
#include "device/watchdog.hpp"

namespace clsweep {

// For the job of a worker that `run_guarded` started. It must outlive what the job has on the device.
class CrashGuard {
 public:
  explicit CrashGuard(Worker& worker);

  // What the trial returns; or false, with no attempt, if one of this name has ended a worker. Trials may
  // nest.
  bool attempt(const std::string& name, const std::function<bool()>& trial);

 private:
  Worker& worker_;
  std::set<std::string> fatal_;
  std::string current_;
  Watchdog watchdog_;
};

// The job's result. `input` is an object. A failure outside any trial is an InputError here.
Json run_guarded(std::string_view kind, Json input, Seconds timeout);

}  // namespace clsweep
