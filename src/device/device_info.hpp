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
  DeviceKind kind = DeviceKind::gpu;
  Vendor vendor = Vendor::other;
  ComputeUnits compute_units{1};
  std::string unit_name = "compute units";  // What the vendor counts as one.
  GroupSize max_group_size{1};
  WorkItems max_work_items{1ULL << 48};
  Workgroups max_groups{1ULL << 48};
  Bytes memory;
  Bytes max_buffer;
  Bytes reported_cache;  // A lower bound: GPU drivers understate it.
  bool has_fp64 = false;
  bool shares_host_memory = false;
  bool accepts_ptx = false;  // Its compiler takes inline PTX with cache policies.
  std::optional<Megahertz> clock;
  std::optional<bool> ecc;
  // From the vendor's management library, where there is one.
  std::optional<Gbps> pin_bandwidth;
  std::optional<Bytes> free_memory;
  std::optional<Megahertz> memory_clock;
  std::optional<Watts> power_limit;
  std::optional<bool> mig;
  std::optional<unsigned> other_processes;
};

enum class Privacy { named, anonymous };

// The memory that buffers may take now: within the device's free memory and, where the device uses the
// host's, within that and the control group's limit.
Bytes usable_memory(const DeviceInfo& device);

// Every key is always present; what is unknown is null, as is an anonymous device's UUID.
Json device_json(const DeviceInfo& device, Privacy privacy);

}  // namespace clsweep
