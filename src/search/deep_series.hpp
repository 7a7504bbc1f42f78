#pragma once
// A GPU's default sweep adds to each wide variant the deeper one that saturates it with the fewest groups.

#include <functional>
#include <map>
#include <vector>

#include "measure/sampler.hpp"
#include "search/grid.hpp"

namespace clsweep {

// None on a CPU, or where the request gives widths, unrolls or counts of groups.
std::vector<Variant> variants_to_deepen(const Request& request, const Sampler& sampler);

// A launch of each variant that may be tried.
std::vector<Point> deep_candidates(const Request& request, const Sampler& sampler);

// `lone` is the wide variant's best launch with the fewest groups. Chooses a depth and a group size, unless
// `known` has such a series already, and measures its curve to twice the count that reaches the target.
// A series that outdoes the others raises the target. `record` gets its new points, and those of the trials
// that were wrong or failed, except for a depth that does not build.
void measure_deep_series(Sampler& sampler, const Request& request, const Point& lone, Gbps target,
                         const std::map<Point, Measurement>& known,
                         const std::function<void(const Measurement&)>& record);

}  // namespace clsweep
