#pragma once
// What one curve says. Peaks and knees are measured points, never values of a fitted model.

#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "point/curve.hpp"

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
};

// Nothing if no point reaches it.
std::optional<Need> need_for(Points points, Gbps bandwidth);

struct SizeKnee {
  GroupSize size;
  Gbps peak;                     // Of this size alone.
  std::optional<Measured> knee;  // The fewest groups of this size that reach the series' threshold.
};

// A few more groups of the same size lose over 5%.
struct Cliff {
  Measured before;
  Measured after;  // Both have groups and a group size.
  Share loss;
};

// Below the knee, how far launches of equal work-items differ: (best - worst) / best.
struct Agreement {
  std::size_t counts;  // Of work-items that were launched in several shapes.
  Share median_spread;
  Share worst_spread;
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
  Measured last;                   // The best point at the largest count of work-items.
  std::optional<Verdict> verdict;  // Nothing where too few counts were measured to show a shape.
  std::vector<SizeKnee> sizes;
  std::vector<Cliff> cliffs;  // The worst first.
  std::optional<Agreement> agreement;
  std::optional<LittlesLaw> little;
};

const Measured& peak_of(Points points);

// The few launches on which the peak, the knees, a fall and the cliffs rest, with their closest rivals.
std::set<Launch> deciding_launches(Points points, Share threshold);

// `threshold` is above 0 and at most 1.
Saturation saturation_of(Points points, Share threshold);

}  // namespace clsweep
