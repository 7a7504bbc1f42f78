#pragma once
// Searches for the fastest launch, and for the one with the fewest workgroups that comes close to it.

#include "search/sweep.hpp"

namespace clsweep {

struct TuneGoal {
  Seconds budget;
  Share threshold;
  std::function<Seconds()> elapsed;  // The clock that the budget runs on.
};

// A search for each kernel, type and array size of the request, sharing the budget. Every point goes to the
// journal. The winners are measured again from scratch and together, and those measurements, flagged
// `fastest` and `leanest`, are the ones returned. A kernel of which no launch works has none.
std::vector<Measurement> tune(Sampler& sampler, const Request& request, const TuneGoal& goal,
                              const Journal& journal);

}  // namespace clsweep
