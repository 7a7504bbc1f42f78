#pragma once

// Tells a second wave of groups from a point that something else held up, and so how many run at once.

#include "analysis/curve/noise.hpp"

namespace clsweep {

// A few more groups of the same size lose over 5%.
struct Cliff {
  Measured before;
  Measured after;  // Both have groups and a group size.
  Share loss;
};

struct Drops {
  // The worst first: some of those that look like cliffs, and all that the data bear out.
  std::vector<Cliff> apparent;
  std::vector<Cliff> cliffs;
  // The deepest dip below both neighbours that no wave explains, as a natural logarithm.
  double stray = 0;
};

Drops drops_in(Points points, const Noise& noise, std::optional<ComputeUnits> units);

// One group more than `full` runs alone after the others. A kernel that saturates memory hides that.
bool looks_like_an_edge(const Measured& full, const Measured& one_more);

// The cliff that ends the first wave of groups of this size. Its `before` is the wave.
std::optional<Cliff> wave_edge(Points points, std::span<const Cliff> cliffs, GroupSize size);

}  // namespace clsweep
