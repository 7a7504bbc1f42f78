#pragma once

// What Linux tells any user about AMD's and Intel's GPUs. CLSWEEP_SYSFS names the folder, if it is not /sys.

#include <functional>

#include "device/device_info.hpp"

namespace clsweep {

// Also proves, where it can, that the PCI address is the device's own, and adds its domain.
void add_sysfs_facts(DeviceInfo& device);

// For a device that has been through `add_sysfs_facts`. Empty where throttling is unknown.
std::function<bool()> sysfs_throttling(const DeviceInfo& device);

}  // namespace clsweep
