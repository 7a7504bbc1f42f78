#pragma once

#include <memory>

#include "core/device_info.hpp"
#include "measure/memory_probe.hpp"

namespace clsweep::opencl {

// A probe for footprints up to `largest`. Throws DeviceError.
std::unique_ptr<measure::MemoryProbe> open_memory_probe(const DeviceInfo& device, Bytes largest);

}  // namespace clsweep::opencl
