#include "device/management.hpp"

#include <vector>

#include "base/os/os.hpp"

namespace clsweep {
namespace {

// The few parts of NVML's stable C interface that are used, so that building needs no NVIDIA header.
using NvmlHandle = struct NvmlDevice*;
struct NvmlMemory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};
struct NvmlProcess {
  unsigned id;
  unsigned long long memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};
constexpr int nvml_memory_clock = 2;
// Power cap, hardware slowdown, two thermal limits and the power brake. Being idle, or clocks that the user
// has set, are not throttling.
constexpr unsigned long long nvml_throttle_reasons = 0x4U | 0x8U | 0x20U | 0x40U | 0x80U;

template <class... Parameters>
bool nvml_call(const os::Library& library, const char* name, Parameters... parameters) {
  auto* function = library.function<int(Parameters...)>(name);
  return function != nullptr && function(parameters...) == 0;
}

std::optional<os::Library> started_nvml() {
  for (const std::string& place : os::this_system().nvml)
    if (const auto library = os::Library::load(place.c_str()))
      return nvml_call(*library, "nvmlInit_v2") ? library : std::nullopt;
  return std::nullopt;
}

struct ManagedCard {
  os::Library library;
  NvmlHandle handle;

  template <class Value, class... Parameters>
  std::optional<Value> read(const char* name, Parameters... parameters) const {
    Value value{};
    return nvml_call(library, name, handle, parameters..., &value) ? std::optional{value} : std::nullopt;
  }
};

// Never by index: NVML and OpenCL count cards differently.
std::optional<ManagedCard> managed_card(const DeviceInfo& device) {
  const auto library = device.vendor == Vendor::nvidia ? started_nvml() : std::nullopt;
  if (!library)
    return std::nullopt;
  NvmlHandle handle = nullptr;
  const bool found = (!device.pci_address.empty() && nvml_call(*library, "nvmlDeviceGetHandleByPciBusId_v2",
                                                               device.pci_address.c_str(), &handle)) ||
                     (!device.uuid.empty() && nvml_call(*library, "nvmlDeviceGetHandleByUUID",
                                                        ("GPU-" + device.uuid).c_str(), &handle));
  return found ? std::optional{ManagedCard{*library, handle}} : std::nullopt;
}

std::optional<unsigned> compute_processes(const ManagedCard& card) {
  std::vector<NvmlProcess> processes(1024);
  for (const char* name :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetComputeRunningProcesses_v2"}) {
    auto count = static_cast<unsigned>(processes.size());
    if (nvml_call(card.library, name, card.handle, &count, processes.data()))
      return count;
  }
  return std::nullopt;
}

// NVML 13 deprecates the first name for the second.
std::optional<unsigned long long> clock_reasons(const ManagedCard& card) {
  const auto reasons = card.read<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons");
  return reasons ? reasons : card.read<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons");
}

}  // namespace

void start_management() {
  started_nvml();
}

void add_management_facts(DeviceInfo& device) {
  if (device.vendor != Vendor::nvidia)
    return add_sysfs_facts(device);
  const auto card = managed_card(device);
  if (!card) {
    device.why_no_pin = device.why_no_throttling = "NVML is not installed, or does not know this card";
    return;
  }
  if (!clock_reasons(*card))
    device.why_no_throttling = "NVML does not say why clocks are lowered";
  unsigned mig_now = 0;
  unsigned mig_pending = 0;
  // A card that cannot be divided refuses the question.
  device.mig =
      nvml_call(card->library, "nvmlDeviceGetMigMode", card->handle, &mig_now, &mig_pending) && mig_now != 0;
  const auto clock = card->read<unsigned>("nvmlDeviceGetMaxClockInfo", nvml_memory_clock);
  if (clock > 0U)
    device.memory_clock = Megahertz{*clock};
  if (const auto milliwatts = card->read<unsigned>("nvmlDeviceGetEnforcedPowerLimit"))
    device.power_limit = Watts{*milliwatts / 1e3};
  // The rest describes the whole card, of which a MIG slice has an unknown share.
  if (device.mig == true) {
    device.why_no_pin = "a MIG slice has an unknown share of the card";
    return;
  }
  const auto bus_bits = card->read<unsigned>("nvmlDeviceGetMemoryBusWidth");
  if (clock > 0U && bus_bits > 0U)
    device.pin_bandwidth = Gbps{2.0 * *clock * *bus_bits / 8 / 1e3};  // Two transfers a clock.
  else
    device.why_no_pin = "NVML does not give the memory's clock and width";
  if (const auto memory = card->read<NvmlMemory>("nvmlDeviceGetMemoryInfo"))
    device.free_memory = Bytes{memory->free};
  device.other_processes = compute_processes(*card);
}

ThrottleMonitor::ThrottleMonitor(const DeviceInfo& device) {
  if (const auto card = managed_card(device))
    ask_ = [card = *card] { return (clock_reasons(card).value_or(0) & nvml_throttle_reasons) != 0; };
  else
    ask_ = sysfs_throttling(device);
}

}  // namespace clsweep
