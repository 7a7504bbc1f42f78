#pragma once

#include <functional>

#include "sweep/grid.hpp"
#include "sweep/sampler.hpp"

namespace clsweep {

// A point that an earlier run measured.
struct Recalled {
  std::optional<Gbps> bandwidth;
};

struct Journal {
  std::function<std::optional<Recalled>(const Point&)> recall;
  // Called as soon as a point is measured, with the share of this run's work that is done.
  std::function<void(const Measurement&, Share)> record;
};

// Measures the request's grid, except what the journal recalls. Where the request leaves the group counts to
// the defaults, a few more points then go around each series' knee.
void sweep(Sampler& sampler, const Request& request, const Journal& journal);

}  // namespace clsweep
