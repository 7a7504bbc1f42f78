#pragma once
// A trial may well crash or hang, since it gives a kernel what it was not written for. So trials run in a
// child, which is started again without the one that ended it.

#include <set>

#include "base/json.hpp"
#include "base/os/os.hpp"
#include "device/watchdog.hpp"

namespace clsweep::capture {

class Risks {
 public:
  // False, with no attempt, if a trial of this name has ended a child.
  bool take(const std::string& name, const std::function<bool()>& trial);

 private:
  friend Json in_child(Seconds timeout, const std::function<Json(Risks&)>& work);
  void tell(const Json& state);

  std::set<std::string> fatal_;
  std::string current_;
  os::SharedNote note_;
  Watchdog* watchdog_ = nullptr;
};

// What `work` returns. Its failure is an InputError here. This process must have made no OpenCL call.
Json in_child(Seconds timeout, const std::function<Json(Risks&)>& work);

}  // namespace clsweep::capture
