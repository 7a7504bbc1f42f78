#pragma once

// Which hints and finishes a kernel and a device take.

#include "device/device_info.hpp"
#include "kernel/spec/kernel.hpp"
#include "point/hints.hpp"

namespace clsweep {

// Without those that do nothing in this kernel, such as a store hint in a reduction.
std::string hints_that_apply(const std::string& hints, const Kernel& kernel);

// Why the device cannot build the variant's hints, if it cannot.
std::optional<std::string> why_hints_fail(const Variant& variant, const DeviceInfo& device);

// The same of its finish.
std::optional<std::string> why_finish_fails(const Variant& variant, const DeviceInfo& device);

// Why its sub-groups cannot work in groups of this size, if they cannot.
std::optional<std::string> why_sub_groups_fail(const Point& point, const DeviceInfo& device);

// The size of the one group that makes a reduction's second launch.
GroupSize second_pass_size(GroupSize first, const DeviceInfo& device);

// What the variant's finish and sub-groups are written in on this device.
struct DeviceDialect {
  std::string macros;   // #define lines.
  std::string options;  // Empty or starting with a space.
};
DeviceDialect dialect_for(const Variant& variant, const DeviceInfo& device);

// The variant with each other hint of this kind that is worth trying on the device, and with none.
std::vector<Variant> with_other_hints(const Variant& variant, HintKind kind, const Kernel& kernel,
                                      const DeviceInfo& device);

Layout natural_layout(const DeviceInfo& device);

// The width of the wide variant.
Width wide_width(ElementType type, const DeviceInfo& device);

// Why the device's stated limits or the kernel's description rule the point out, if they do.
std::optional<std::string> why_impossible(const Kernel& kernel, const Point& point, const DeviceInfo& device);

}  // namespace clsweep
