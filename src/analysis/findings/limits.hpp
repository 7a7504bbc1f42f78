#pragma once

// Why a curve ends where it does, and what the same work takes at each array size. With no evidence, nothing
// is claimed.

#include "analysis/curve/series.hpp"

namespace clsweep {

// `residency`: the device is full of work-items that keep too few bytes in flight. The last four take an
// observed launch, so no curve has them.
enum class Limit {
  unknown,
  memory,
  residency,
  launch_cost,
  cache,
  few_work_items,
  wasted_fetches,
  scattered_requests,
  not_memory
};
constexpr auto names_of(Limit) {
  return std::to_array<std::string_view>({"unknown", "memory", "residency", "launch_cost", "cache",
                                          "few_work_items", "wasted_fetches", "scattered_requests",
                                          "not_memory"});
}

// An empty launch takes 3 to 8 microseconds of a GPU's time.
inline constexpr Seconds hardly_more_than_a_launch{10e-6};

// One kind of work on arrays of several sizes.
struct SizeCurve {
  using Step = const Series*;  // Its peak stands for its size.
  std::vector<Step> steps;     // By ascending size; at least three.
  // What a launch takes whatever it moves. Nothing unless that is most of the smallest one's time.
  std::optional<Seconds> fixed_cost;
  Step peak = nullptr;  // From memory, if any step is.
  // The first step with half of that bandwidth, unless the smallest has it.
  Step half = nullptr;
  Step largest_cached = nullptr;
  Step fastest_cached = nullptr;
};

// What there is to say of a curve's shape, the most important first.
enum class Remark { still_rising, starts_saturated, falls_after_peak, cliff, too_noisy, too_few_points };
constexpr auto names_of(Remark) {
  return std::to_array<std::string_view>(
      {"still_rising", "starts_saturated", "falls_after_peak", "cliff", "too_noisy", "too_few_points"});
}

struct Explanation {
  const Series* series;
  bool is_only_a_size = false;  // A step of a SizeCurve, with no shape of its own.
  Limit limit = Limit::unknown;
  // For `residency`: a variant that is faster on such arrays, with more bytes in flight.
  const Series* faster_variant = nullptr;
  std::optional<Cliff> edge;        // The end of a wave of its largest groups that show one.
  bool ends_with_its_wave = false;  // More groups than that gain little.
  // Where the curve falls since its last launch leaves each work-item almost nothing: how many loads.
  std::optional<std::uint64_t> loads_at_the_end;
  std::vector<Remark> remarks;

  // It levels off because the device holds no more work-items, so the memory may have more to give.
  [[nodiscard]] bool is_full() const;
  // For `residency`: how many times as many bytes in flight would fill the pins.
  [[nodiscard]] std::optional<std::uint64_t> deepening() const;
  // For a curve that is still rising: where the next grid should end.
  [[nodiscard]] std::optional<Workgroups> groups_to_try() const;
};

// Both take the series of one device.
std::vector<SizeCurve> size_curves(SeriesSpan series);
// One for each series, in their order.
std::vector<Explanation> explain(SeriesSpan series, std::span<const SizeCurve> by_size);

// What one work-item of a built-in kernel asks of each array before it waits.
std::optional<Bytes> bytes_in_flight(const Series& series);

}  // namespace clsweep
