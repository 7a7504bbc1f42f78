#pragma once
// What clsweep knows about particular vendors' drivers. docs/vendors.md gives the evidence for each item.

#include <string>
#include <string_view>

#include "device/device_info.hpp"

namespace cl {
class Device;
}

namespace clsweep {

// Corrects and completes what the standard queries said about the device. Throws cl::Error.
void apply_vendor_knowledge(const cl::Device& device, DeviceInfo& info);

// The name under which a device is listed, given the driver's name for it and, from AMD's, that of its board.
std::string product_name(std::string_view name, std::string_view board);

// True if groups of this size launch only from a kernel compiled with reqd_work_group_size.
bool needs_required_group_size(const DeviceInfo& device, GroupSize size);

// To be added to every build on this device; empty or starting with a space.
std::string vendor_build_options(const DeviceInfo& device);

// The registers of a work-item, from NVIDIA's build log. A build that comes from its cache has none.
std::optional<std::uint64_t> registers_in_log(std::string_view log, std::string_view function);

// AMD's name for the cache in which one work-item finds a footprint. Empty beyond the caches, and for an
// architecture that is not known.
std::string_view cache_name(std::string_view architecture, Bytes footprint);

// True if the device works directly on host memory that it is given, rather than on a copy.
bool runs_on_host_pages(const DeviceInfo& device);

// True if NVIDIA's own compiler builds for it, which takes inline PTX.
bool has_nvidia_compiler(const DeviceInfo& device);

// True of Clover on llvmpipe, whose compiler ends the process at an atomic exchange.
bool crashes_on_atomics(const DeviceInfo& device);

// True of Oclgrind, which takes minutes over arrays larger than a cache.
bool is_simulator(const DeviceInfo& device);

// True of Mesa's platforms, which offer a second way to a GPU that its maker's driver may offer too.
bool is_mesa(const DeviceInfo& device);

}  // namespace clsweep
