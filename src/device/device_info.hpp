#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "base/names.hpp"
#include "base/units.hpp"

namespace clsweep {

enum class DeviceKind { gpu, cpu, accelerator };
constexpr auto names_of(DeviceKind) {
  return std::to_array<std::string_view>({"gpu", "cpu", "accelerator"});
}

enum class Vendor { nvidia, amd, intel, apple, other };
constexpr auto names_of(Vendor) {
  return std::to_array<std::string_view>({"nvidia", "amd", "intel", "apple", "other"});
}

// Whether a PCI address names one device. AMD's driver leaves out the domain, and Intel's gives the stacks of
// a card the same address.
enum class AddressUse { own, unproven, shared };

using Megahertz = Quantity<struct MegahertzTag, std::uint64_t>;
using Watts = Quantity<struct WattsTag, double>;

struct DeviceInfo {
  std::size_t index = 0;  // As `clsweep devices` and --device count.
  std::string name;       // Never empty.
  std::string platform;
  std::string driver;
  std::string opencl_version;
  std::string pci_address;  // Empty where unknown, as is the UUID.
  std::string uuid;
  std::string architecture;  // AMD's instruction set, such as gfx90a; otherwise empty.
  AddressUse address_use = AddressUse::own;
  DeviceKind kind = DeviceKind::gpu;
  Vendor vendor = Vendor::other;
  ComputeUnits compute_units{1};               // Each holds whole workgroups.
  std::optional<ComputeUnits> reported_units;  // The driver's count, where that is of something smaller.
  std::string unit_name = "compute units";     // What the driver counts as one.
  std::uint64_t stacks = 1;                    // Between which the driver splits every buffer and launch.
  GroupSize max_group_size{1};
  WorkItems max_work_items{1ULL << 48};
  Workgroups max_groups{1ULL << 48};
  Bytes memory;
  Bytes max_buffer;
  Bytes reported_cache;  // A lower bound: GPU drivers understate it.
  Bytes cache_line{64};
  bool has_fp64 = false;
  bool shares_host_memory = false;
  bool accepts_ptx = false;  // Its compiler takes inline PTX with cache policies.
  bool has_64_bit_atomics = false;
  bool has_sub_groups = false;
  // The OpenCL C, such as "CL3.0", in which its atomics order memory between groups. Empty if there is none.
  std::string ordering_standard;
  std::optional<Seconds> reset_after;  // The system resets the device when a launch takes this long.
  std::optional<Megahertz> clock;
  std::optional<bool> ecc;
  // From NVML or sysfs.
  std::optional<Gbps> pin_bandwidth;
  std::optional<Bytes> free_memory;
  std::optional<Megahertz> memory_clock;
  std::optional<Watts> power_limit;
  std::optional<bool> mig;
  std::optional<unsigned> other_processes;
  // Empty where it is known, and for a kind of device that has no telemetry.
  std::string why_no_pin;
  std::string why_no_throttling;
};

enum class Privacy { named, anonymous };

// The memory that buffers may take now: within the device's free memory and, where the device uses the
// host's, within that and the control group's limit.
Bytes usable_memory(const DeviceInfo& device);

// Every key is always present; what is unknown is null, as is an anonymous device's UUID.
Json device_json(const DeviceInfo& device, Privacy privacy);

}  // namespace clsweep
