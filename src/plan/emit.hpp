#pragma once

#include <string>

#include "core/device_info.hpp"
#include "core/measurement.hpp"
#include "plan/kernel.hpp"

namespace clsweep::plan {

// The measured launch as one OpenCL C file that needs no include and no build option. A comment at the top
// gives its launch sizes and arguments.
std::string stand_alone_source(const Kernel& kernel, const Measurement& measured, const DeviceInfo& device);

}  // namespace clsweep::plan
