#include "device/device_info.hpp"

#include <algorithm>

#include "base/os.hpp"

namespace clsweep {

Bytes usable_memory(const DeviceInfo& device) {
  // The driver, its compiler and this program need room too.
  const Bytes on_device = std::min(device.memory, device.free_memory.value_or(device.memory)) / 10 * 9;
  if (!device.shares_host_memory)
    return on_device;
  const Bytes on_host = os::available_memory();
  return std::min(on_device, on_host - std::min(on_host / 2, MiB * 400 + on_host / 10));
}

}  // namespace clsweep
