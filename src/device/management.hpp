#pragma once
// What OpenCL cannot tell. For NVIDIA it comes from their management library (NVML), which is loaded at run
// time where it exists, and for AMD and Intel from sysfs.

#include <functional>

#include "device/device_info.hpp"

namespace clsweep {

// Starts the library, which is slow the first time only. It may run beside OpenCL's own start-up.
void start_management();

// Fills in what is known, and why the rest is not. Call it before this process opens the device, or the
// process counts among the others.
void add_management_facts(DeviceInfo& device);

class ThrottleMonitor {
 public:
  explicit ThrottleMonitor(const DeviceInfo& device);

  // True if power or heat is holding the clocks down now or, on a card that counts such times, has done so
  // since the last call. False where that is unknown.
  [[nodiscard]] bool throttled() const { return ask_ && ask_(); }

 private:
  std::function<bool()> ask_;
};

// From what Linux tells any user about AMD's and Intel's GPUs. CLSWEEP_SYSFS names the folder, if it is not
// /sys. Also proves, where it can, that the PCI address is the device's own, and adds its domain.
void add_sysfs_facts(DeviceInfo& device);

// For a device that has been through `add_sysfs_facts`. Empty where throttling is unknown.
std::function<bool()> sysfs_throttling(const DeviceInfo& device);

}  // namespace clsweep
