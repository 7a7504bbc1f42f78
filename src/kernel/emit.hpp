#pragma once

#include <string>

#include "device/device_info.hpp"
#include "kernel/kernel.hpp"
#include "point/measurement.hpp"

namespace clsweep {

// The measured launch as one OpenCL C file that needs no include. A comment at the top
// gives its launch sizes, its arguments and any build option.
std::string stand_alone_source(const Kernel& kernel, const Measurement& measured, const DeviceInfo& device);

}  // namespace clsweep
