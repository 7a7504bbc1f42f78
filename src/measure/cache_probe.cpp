#include "measure/cache_probe.hpp"

#include <algorithm>

#include "kernel/spec/variants.hpp"
#include "measure/array_size.hpp"
#include "measure/moving_window.hpp"

namespace clsweep {
namespace {

// The largest doubling of `known` that is read faster again and again than as a window moving over `array`.
Bytes measure_cache(Device& device, const EventClock& clock, Bytes known, Bytes array) {
  const DeviceInfo& info = device.info();
  const Kernel sum = built_in_kernel("sum");
  // A GPU is kept far from saturation, where latency sets the rate and a cache shows most clearly.
  Variant variant{.kernel = sum.name, .layout = natural_layout(info)};
  if (info.kind == DeviceKind::cpu)
    variant.width = wide_width(variant.type, info);
  device.select(sum, {variant, array, Workgroups{info.compute_units.value},
                      std::min(info.max_group_size, GroupSize{64})});

  const auto sorted_times = [&](const auto& next_window) {
    std::array<Seconds, 5> times{};
    for (Seconds& time : times)
      time = clock.estimate(device.launch(std::array{next_window()}));
    std::ranges::sort(times);
    return times;
  };
  // A cache as large as AMD's may hold two of the fresh windows from an earlier point. Elsewhere the
  // fastest window is the least disturbed.
  const std::size_t still_cached = info.kind == DeviceKind::cpu || info.vendor == Vendor::nvidia ? 0 : 2;
  MovingWindow moving;
  for (; known * 4 <= array; known = known * 2) {
    const Elements count = elements_in(known * 2, variant.type);
    const auto fresh = [&] { return moving.next(count, elements_in(array, variant.type)); };
    const Window same = fresh();
    const Seconds repeated = sorted_times([&] { return same; })[0];
    if (sorted_times(fresh).at(still_cached) < repeated * 1.15)
      break;
  }
  return known;
}

}  // namespace

bool CacheProbe::is_cached(Device& device, const EventClock& clock, Bytes touched) {
  const DeviceInfo& info = device.info();
  // A cache may be up to twice the size found, and still helps with a footprint of twice its own size.
  const auto within = [&](Bytes cache) { return touched < cache * 4; };
  const Bytes known = std::max(info.reported_cache, MiB);
  if (within(known))
    return true;
  if (!reference_array_)
    reference_array_ = shrink_to_fit(preferred_size(info, Purpose::sweep), 1, info, usable_memory(info));
  if (touched >= *reference_array_)
    return false;
  if (!measured_cache_)
    measured_cache_ = measure_cache(device, clock, known, *reference_array_);
  return within(*measured_cache_);
}

}  // namespace clsweep
