#pragma once
// What one curve says. Peaks and knees are measured points, never values of a fitted model.

#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "analysis/curve/waves.hpp"

namespace clsweep {

enum class Verdict { saturated, still_rising, falls_after_peak };
constexpr auto names_of(Verdict) {
  return std::to_array<std::string_view>({"saturated", "still_rising", "falls_after_peak"});
}

// 90 reaches 90% of 100, however the product rounds.
inline bool reaches(const Measured& point, Gbps bandwidth) {
  return point.bandwidth >= bandwidth * (1 - 1e-12);
}

// The leanest launches that reach some bandwidth.
struct Need {
  Measured fewest_work_items;
  std::optional<Measured> below;          // The best point at the next smaller count of work-items.
  std::optional<Measured> fewest_groups;  // At any size; nothing where the file has no groups.
  std::optional<Measured> below_groups;   // The best point at the next smaller count of groups.

  [[nodiscard]] std::optional<Measured> along(LaunchCount count) const {
    return count == LaunchCount::workgroups ? fewest_groups : fewest_work_items;
  }
  [[nodiscard]] const std::optional<Measured>& short_of(LaunchCount count) const {
    return count == LaunchCount::workgroups ? below_groups : below;
  }
  [[nodiscard]] std::uint64_t count(LaunchCount count) const { return count_of(along(count).value(), count); }
  // The smallest count that was tried is enough, and a smaller one could be launched.
  [[nodiscard]] bool is_upper_bound(LaunchCount count) const;
};

// It has more than one group or, where the file has no groups, work-item.
bool could_be_smaller(const Measured& point);

// Nothing if no point reaches it.
std::optional<Need> need_for(Points points, Gbps bandwidth);

struct SizeKnee {
  GroupSize size;
  Gbps peak;                     // Of this size alone.
  std::optional<Measured> knee;  // The fewest groups of this size that reach the series' threshold.
  std::optional<Cliff> edge;     // Its `before` is the wave: the groups that run at once.
  bool is_upper_bound = false;   // No fewer groups of this size were tried.
};

// Where noise leaves the knee open: the leanest launches that may reach the threshold, and those that surely
// do, if any does.
struct KneeRange {
  Need from;
  std::optional<Need> to;
};

// For a point of a curve with some noise, and a peak of one with the same or other noise.
struct Threshold {
  Gbps level;
  Noise noise_of_peak;

  [[nodiscard]] bool may_be_reached(const Measured& point, const Noise& noise) const;
  [[nodiscard]] bool is_surely_reached(const Measured& point, const Noise& noise) const;
};

// Below the knee, how far launches of equal work-items differ: (best - worst) / best.
struct Agreement {
  std::size_t counts;  // Of work-items that were launched in several shapes.
  Share median_spread;
  Share worst_spread;

  [[nodiscard]] bool size_matters() const { return median_spread > Share{0.10}; }
};

// Little's law, applied to the initial slope.
struct LittlesLaw {
  Gbps per_work_item;
  Bytes per_round;  // What one work-item moves while it waits once for memory.
  Seconds latency;
  Bytes in_flight;  // At the peak.
};

// Nothing for an unknown kernel, or a curve that the law does not fit. A file with no width or unroll is
// taken to have 1.
std::optional<LittlesLaw> littles_law(const WorkKey& work, Points points, Gbps peak);

struct Saturation {
  Share threshold;
  Measured peak;
  std::optional<Share> pin_share;
  Need knee;
  Measured last;  // The best point at the largest count of work-items.
  Noise noise;
  std::optional<KneeRange> knee_range;  // Nothing where `knee` is sure.
  bool has_shape = false;               // Enough counts were measured for a verdict.
  std::optional<Verdict> verdict;       // Nothing without that, or where noise hides it.
  std::vector<SizeKnee> sizes;
  std::vector<Cliff> cliffs;  // The worst first.
  std::optional<Agreement> agreement;
  std::optional<LittlesLaw> little;
  // Of a variant that was measured only where its curve rises, and so has no peak or shape of its own: that
  // of its kernel's whole curves. Its knee is where it reaches the threshold's share of this.
  std::optional<Gbps> kernels_peak;

  [[nodiscard]] bool is_only_a_rise() const { return kernels_peak.has_value(); }
  // What the threshold is a share of.
  [[nodiscard]] Gbps full_rate() const { return kernels_peak.value_or(peak.bandwidth); }
  // Only a rise can. Then `knee` says nothing.
  [[nodiscard]] bool falls_short() const { return !reaches(peak, full_rate() * threshold.value); }
  // The ends of `knee_range`, or else the knee.
  [[nodiscard]] const Need& least_need() const { return knee_range ? knee_range->from : knee; }
  [[nodiscard]] std::optional<Need> sure_need() const { return knee_range ? knee_range->to : knee; }
  // Noise hides neither the knee nor the verdict.
  [[nodiscard]] bool is_clear() const {
    return (verdict || is_only_a_rise()) && !falls_short() && !knee_range;
  }
  // A knee means nothing on a curve whose peak is not the memory's.
  [[nodiscard]] bool has_knee() const { return is_clear() && !is_not_memory(peak.flags); }
  [[nodiscard]] bool is_too_noisy() const { return has_shape && !is_clear(); }
};

// The few launches on which the peak, the knees, a fall and the cliffs rest, with their closest rivals.
std::set<Launch> deciding_launches(Points points, Share threshold, std::optional<ComputeUnits> units);

// `threshold` is above 0 and at most 1. `scatter` is that of the run, if it is known from another curve.
Saturation saturation_of(Points points, Share threshold, std::optional<ComputeUnits> units,
                         std::optional<double> scatter = {});

// For such a rise. Past its knee it is a saw, by how evenly its few groups share the device, and that is no
// noise: it takes the noise of `whole`, which was measured in the same run.
void hold_against(const Saturation& whole, Points points, Saturation& rise);

}  // namespace clsweep
