#pragma once

#include <algorithm>

#include "measure/sampler.hpp"
#include "search/grid.hpp"

namespace clsweep {

struct Journal {
  // What the run that this one resumes has measured, without its samples, and how it ended.
  std::vector<Measurement> earlier;
  Completion earlier_completion = Completion::unfinished;
  // Called as soon as a point is measured, with the share of this run's work that is done.
  std::function<void(const Measurement&, Share)> record;
  // These take the place of their points' earlier results.
  std::function<void(std::span<const Measurement>, Share)> revise;

  // A compiler that crashes while it builds ahead takes the point in flight with it, and would do so again.
  [[nodiscard]] bool allows_building_ahead() const {
    return std::ranges::count(earlier, Status::failed, &Measurement::status) == 0;
  }
};

// Measures the request's grid, except what the journal has. Where the request leaves the group counts to the
// defaults, more points then go to the ends of waves and below the knees. The points that decide each
// series' peak, knee, fall and cliffs are measured again, together. Last, a GPU gets its deep series.
void sweep(Sampler& sampler, const Request& request, const Journal& journal);

}  // namespace clsweep
