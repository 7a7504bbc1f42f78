#pragma once

#include <memory>

#include "device/device_info.hpp"
#include "device/watchdog.hpp"
#include "offload/sides.hpp"

namespace clsweep::offload {

// Loads the drivers and has them list their devices, as every OpenCL program must. Only a process's first
// OpenCL call pays for that. Failures are left for `discover` to explain.
void load_platforms();

// Throws DeviceError.
std::unique_ptr<Session> open_offload_session(const DeviceInfo& device, Watchdog& watchdog);

}  // namespace clsweep::offload
