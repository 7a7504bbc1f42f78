#include "sweep/array_size.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "kernel/descriptor.hpp"
#include "kernel/geometry.hpp"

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

Bytes preferred_size(const Request& request, const DeviceInfo& device, Purpose purpose) {
  return preferred_size(device, request.kernels.back().has(Role::first) ? purpose : Purpose::sweep);
}

Bytes shrink_to_fit(Bytes size, std::uint64_t arrays, const DeviceInfo& device, Bytes memory) {
  while (size > KiB && (size > device.max_buffer || size * arrays > memory))
    size = size / 2;
  return size;
}

void check_sizes(const Request& request, const DeviceInfo& device, Bytes memory) {
  const auto variants = variants_of(request, device);
  const bool is_fixed = std::ranges::any_of(
      request.kernels, [](const Kernel& kernel) { return kernel.fixed_size.has_value(); });
  const char* remedy = is_fixed ? "give the kernel less data" : "use a smaller --size";
  for (const Bytes size : request.sizes) {
    if (size > device.max_buffer && !is_fixed)
      throw InputError(fmt::format(
          "an array of {} does not fit: the largest buffer of {} is {} ({} bytes); use a smaller --size",
          describe(size), device.name, describe_limit(device.max_buffer), device.max_buffer.value));
    std::set<std::pair<std::string, ElementType>> seen;
    for (const Variant& variant : variants) {
      if (size < size_of(variant.type))
        throw InputError(fmt::format("an array of {} holds no {}; --size is in bytes, as in 64MiB",
                                     describe(size), name(variant.type)));
      if (const Kernel& kernel = request.kernel_of(variant);
          kernel.author == Author::user && seen.emplace(kernel.name, variant.type).second)
        check_point(kernel, trusted_point(kernel, variant.type, size, elements_in(size, variant.type)));
    }
    if (const std::uint64_t arrays = arrays_needed(request.kernels, size);
        size.real() * static_cast<double>(arrays) > memory.real())
      throw InputError(fmt::format("{} of {} will not fit in the {} of memory free for {}; {}",
                                   counted(arrays, "array"), describe(size), describe(memory), device.name,
                                   remedy));
  }
}

}  // namespace clsweep
