#include "sweep/array_size.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "base/errors.hpp"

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

void check_sizes(const Request& request, const DeviceInfo& device, Bytes memory) {
  const std::uint64_t arrays = arrays_needed(request.kernels);
  const auto variants = variants_of(request, device);
  for (const Bytes size : request.sizes) {
    if (size > device.max_buffer)
      throw InputError(fmt::format(
          "an array of {} does not fit: the largest buffer of {} is {} ({} bytes); use a smaller --size",
          describe(size), device.name, describe(device.max_buffer), device.max_buffer.value));
    if (size * arrays > memory)
      throw InputError(
          fmt::format("{} array{} of {} will not fit in the {} of memory free for {}; use a smaller --size",
                      arrays, arrays == 1 ? "" : "s", describe(size), describe(memory), device.name));
    for (const Variant& variant : variants)
      if (size < size_of(variant.type))
        throw InputError(fmt::format("an array of {} holds no {}; --size is in bytes, as in 64MiB",
                                     describe(size), name(variant.type)));
  }
}

}  // namespace clsweep
