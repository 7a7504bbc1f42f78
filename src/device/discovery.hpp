#pragma once

#include <string>
#include <vector>

#include "device/device_info.hpp"

namespace clsweep {

struct Inventory {
  std::vector<DeviceInfo> devices;
  // Why an expected device is missing, each with its fix.
  std::vector<std::string> advice;
  // The part of the advice that is about a device known to be missed. An empty platform is not: drivers are
  // often installed without their hardware.
  std::vector<std::string> warnings;
};

// Loads the drivers and has them list their devices, as every OpenCL program must. Only a process's first
// OpenCL call pays for that. Failures are left for `discover` to explain.
void load_platforms();

// Every device of every platform. A platform that fails or is empty gives advice, never an exception.
Inventory discover();

}  // namespace clsweep
