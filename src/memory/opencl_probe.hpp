#pragma once

#include <memory>

#include "device/device_info.hpp"
#include "memory/probe.hpp"

namespace clsweep::memory {

// A probe for footprints up to `largest`. Throws DeviceError.
std::unique_ptr<MemoryProbe> open_memory_probe(const DeviceInfo& device, Bytes largest);

}  // namespace clsweep::memory
