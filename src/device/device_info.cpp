#include "device/device_info.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "base/os/os.hpp"

namespace clsweep {

Bytes usable_memory(const DeviceInfo& device) {
  // The driver, its compiler and this program need room too.
  const Bytes on_device = std::min(device.memory, device.free_memory.value_or(device.memory)) / 10 * 9;
  if (!device.shares_host_memory)
    return on_device;
  const Bytes on_host = os::available_memory();
  return std::min(on_device, on_host - std::min(on_host / 2, MiB * 400 + on_host / 10));
}

namespace {

Json device_fact(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

template <class Value>
Json device_fact(const std::optional<Value>& fact) {
  if (!fact)
    return nullptr;
  if constexpr (std::is_arithmetic_v<Value>)
    return *fact;
  else
    return fact->value;
}

}  // namespace

Json device_json(const DeviceInfo& device, Privacy privacy) {
  return {{"index", device.index},
          {"name", device.name},
          {"kind", name(device.kind)},
          {"vendor", name(device.vendor)},
          {"platform", device.platform},
          {"driver", device.driver},
          {"opencl_version", device.opencl_version},
          {"pci_address", device_fact(device.pci_address)},
          {"uuid", device_fact(privacy == Privacy::named ? device.uuid : "")},
          {"architecture", device_fact(device.architecture)},
          {"compute_units", device.reported_units.value_or(device.compute_units).value},
          {"group_units", device.compute_units.value},
          {"stacks", device.stacks},
          {"unit_name", device.unit_name},
          {"max_workgroup_size", device.max_group_size.value},
          {"max_workgroups", device.max_groups.value},
          {"max_work_items", device.max_work_items.value},
          {"memory_bytes", device.memory.value},
          {"free_memory_bytes", device_fact(device.free_memory)},
          {"max_buffer_bytes", device.max_buffer.value},
          {"reported_cache_bytes", device.reported_cache.value},
          {"shares_host_memory", device.shares_host_memory},
          {"fp64", device.has_fp64},
          {"inline_ptx", device.accepts_ptx},
          {"clock_mhz", device_fact(device.clock)},
          {"memory_clock_mhz", device_fact(device.memory_clock)},
          {"pin_gbps", device_fact(device.pin_bandwidth)},
          {"power_limit_watts", device_fact(device.power_limit)},
          {"ecc", device_fact(device.ecc)},
          {"mig", device_fact(device.mig)},
          {"other_processes", device_fact(device.other_processes)},
          {"why_no_pin", device_fact(device.why_no_pin)},
          {"why_no_throttling", device_fact(device.why_no_throttling)}};
}

}  // namespace clsweep
