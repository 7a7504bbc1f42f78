#pragma once
// One search: of one kernel, type and array size.

#include "search/search_space.hpp"
#include "search/tune.hpp"

namespace clsweep {

// Goes on from what `result` has tried, and fills in its winners, which carry the yardstick.
void search_winners(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal, const Journal& journal,
                    Seconds time, const Yardstick& yardstick, SearchResult& result);

// The fastest launch's figure alone. Its launches get no rows.
std::optional<Gbps> search_peak(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal,
                                Seconds time);

}  // namespace clsweep
