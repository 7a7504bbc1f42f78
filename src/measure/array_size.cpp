#include "measure/array_size.hpp"

#include <algorithm>
#include <bit>

namespace clsweep {

Bytes preferred_size(const DeviceInfo& device, Purpose purpose) {
  const Bytes beyond_cache{std::bit_ceil(device.reported_cache.value * 4)};
  if (device.kind == DeviceKind::cpu) {
    // A CPU of many chiplets reports the cache of one; the largest have 12 MiB a core.
    const Bytes by_cores = MiB * 32 * std::bit_ceil(device.compute_units.value);
    return std::max({beyond_cache, by_cores, purpose == Purpose::tune ? GiB : MiB * 256});
  }
  return std::max(beyond_cache, purpose == Purpose::tune ? GiB * 4 : GiB);
}

Bytes shrink_to_fit(Bytes size, std::uint64_t arrays, const DeviceInfo& device, Bytes memory) {
  while (size > KiB && (size > device.max_buffer || size * arrays > memory))
    size = size / 2;
  return size;
}

}  // namespace clsweep
