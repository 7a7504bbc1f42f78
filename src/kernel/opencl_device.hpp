#pragma once

#include <memory>

#include "kernel/device.hpp"

namespace clsweep {

// `info` is one of those that `discover` returned. Throws DeviceError.
std::unique_ptr<Device> open_device(const DeviceInfo& info);

}  // namespace clsweep
