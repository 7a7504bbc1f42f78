#pragma once

// How many groups a device runs at once, as far as a curve shows it.

#include "analysis/curve/cliffs.hpp"

namespace clsweep {

// One group more than `full` runs alone after the others. A kernel that saturates memory hides that.
bool looks_like_an_edge(const Measured& full, const Measured& one_more);

// The cliff that ends the first wave of groups of this size. Its `before` is the wave.
std::optional<Cliff> wave_edge(Points points, std::span<const Cliff> cliffs, GroupSize size);

}  // namespace clsweep
