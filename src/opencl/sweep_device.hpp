#pragma once

#include <memory>

#include "measure/device.hpp"

namespace clsweep::opencl {

// `info` is one of those that `discover` returned. Throws DeviceError.
std::unique_ptr<measure::Device> open_device(const DeviceInfo& info);

}  // namespace clsweep::opencl
