#pragma once
// What OpenCL cannot tell, from NVIDIA's management library (NVML). It is loaded at run time where it exists.

#include <functional>

#include "device/device_info.hpp"

namespace clsweep {

// Starts the library, which is slow the first time only. It may run beside OpenCL's own start-up.
void start_management();

// Fills in what the library knows. Call it before this process opens the device, or the process counts among
// the others.
void add_management_facts(DeviceInfo& device);

class ThrottleMonitor {
 public:
  explicit ThrottleMonitor(const DeviceInfo& device);

  // True if power or heat is holding the clocks down now; false where that is unknown.
  [[nodiscard]] bool throttled() const { return ask_ && ask_(); }

 private:
  std::function<bool()> ask_;
};

}  // namespace clsweep
