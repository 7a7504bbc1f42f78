#pragma once

#include <functional>

#include "measure/sampler.hpp"
#include "plan/grid.hpp"

namespace clsweep::measure {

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
void sweep(Sampler& sampler, const plan::Request& request, const Journal& journal);

}  // namespace clsweep::measure
