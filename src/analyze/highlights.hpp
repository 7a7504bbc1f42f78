#pragma once
// The best of a family of series: the variants and array sizes of one kernel and type on one device.

#include <optional>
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

// The family is the trail of a search, many variants of a few points each, and not a set of curves.
bool is_search(std::span<const Series> family);

// Has enough points to be read as a curve even in the trail of a search.
bool is_full_curve(const Series& series);

}  // namespace clsweep::analyze
