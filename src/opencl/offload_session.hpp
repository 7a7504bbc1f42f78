#pragma once

#include <memory>

#include "core/device_info.hpp"
#include "measure/offload_sides.hpp"

namespace clsweep::opencl {

// Loads the drivers and has them list their devices, as every OpenCL program must. Only a process's first
// OpenCL call pays for that. Failures are left for `discover` to explain.
void load_platforms();

// Throws DeviceError.
std::unique_ptr<offload::Session> open_offload_session(const DeviceInfo& device);

}  // namespace clsweep::opencl
