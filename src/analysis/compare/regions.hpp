#pragma once
// Tells a change in one region of the grid from points that stray by chance. A sweep measures its points in
// shuffled order, so neighbours on the grid do not share a disturbance.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "analysis/compare/matching.hpp"

namespace clsweep {

// How a point stands towards a change in one direction.
enum class Evidence { none, within_noise, clear };

// Neighbouring points that changed alike.
struct Region {
  std::size_t points;
  Launch least;  // The smallest and the largest of each of the three counts.
  Launch most;
  Share change;  // The median.
};

// Indices of points, such that consecutive ones are neighbours on the grid.
using Path = std::vector<std::size_t>;

// First two through all points, by work-items and by workgroups; then one for each group size.
std::vector<Path> paths_through(std::span<const PointPair> points);

// The standard deviation of a point's change about that of its neighbours. A shift of a whole region does not
// raise it.
Share scatter_of(std::span<const PointPair> points, const std::vector<Path>& paths);

// The share of points with evidence that have no neighbour with any, on the paths through all points.
double stray_share(std::span<const Evidence> evidence, const std::vector<Path>& paths);

// The stretch of a path where points with at least `enough` evidence most outnumber those with none, if they
// do so by `margin` or more.
std::optional<Region> find_region(std::span<const PointPair> points, const std::vector<Path>& paths,
                                  std::span<const Evidence> evidence, Evidence enough, int margin);

Region region_of(std::span<const PointPair> points, const Path& members);

}  // namespace clsweep
