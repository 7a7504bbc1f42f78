#pragma once
// The best of a family of series: the variants and array sizes of one kernel and type on one device.

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "analyze/saturation.hpp"

namespace clsweep::analyze {

// A point, and the series that it lies in.
struct Pick {
  const Series* series;
  Measured point;
};

struct Highlights {
  Pick fastest;
  Pick leanest;  // The fewest workgroups, or else work-items, that reach the threshold's share of `fastest`.
  bool from_search;  // Both are winners that `tune` measured again, under its own threshold.
};

// Figures from a cache count only if there are no others.
Highlights highlights_of(std::span<const Series> family, Share threshold);

// Those of the family that a search left behind: a few points each, which say nothing of a curve's shape.
std::set<const Series*> search_trail(std::span<const Series> family);

}  // namespace clsweep::analyze
