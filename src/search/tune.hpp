#pragma once
// Searches for the fastest launch, and for the one with the fewest workgroups that comes close to it.

#include <functional>
#include <vector>

#include "search/search_result.hpp"
#include "search/sweep.hpp"

namespace clsweep {

struct TuneGoal {
  Seconds budget;
  Share threshold;
  std::function<Seconds()> elapsed;  // The clock that the budget runs on.
  // Gains below this are not worth the time. With any, a step needs no second win, there are no finalists,
  // and the leanest launch is sought at one size of group.
  Share negligible_gain{};

  [[nodiscard]] bool is_brief() const { return negligible_gain > Share{}; }
};

// A search for each kernel, type and array size of the request, sharing the budget. Every point goes to the
// journal. A search whose winners the journal has is not run again, and its result is as it was.
std::vector<SearchResult> tune(Sampler& sampler, const Request& request, const TuneGoal& goal,
                               const Journal& journal);

}  // namespace clsweep
