#pragma once
// A few seconds' proof that a device builds kernels, keeps time and computes right results.

#include <functional>
#include <string>

#include "files/status.hpp"
#include "run/runner.hpp"

namespace clsweep {

struct TestStep {
  std::string name;  // "build", "timer" or "results".
  Status status = Status::ok;
  std::string detail;  // May end with a build log.
};

// Reports each step as it ends, so that a driver's crash or hang shows how far the test got. The device's
// failures are steps too, never exceptions.
void self_test(const DeviceInfo& info, Task& task, const std::function<void(const TestStep&)>& report);

}  // namespace clsweep
