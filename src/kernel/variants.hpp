#pragma once

// Which hints a kernel and a device take.

#include "device/device_info.hpp"
#include "kernel/kernel.hpp"
#include "point/hints.hpp"

namespace clsweep {

// Without those that do nothing in this kernel, such as a store hint in a reduction.
std::string hints_that_apply(const std::string& hints, const Kernel& kernel);

// Why the device cannot build the variant's hints, if it cannot.
std::optional<std::string> why_hints_fail(const Variant& variant, const DeviceInfo& device);

// The variant with each other hint of this kind that is worth trying on the device, and with none.
std::vector<Variant> with_other_hints(const Variant& variant, HintKind kind, const Kernel& kernel,
                                      const DeviceInfo& device);

}  // namespace clsweep
