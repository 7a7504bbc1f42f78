#pragma once

// One search: of one kernel, type and array size.

#include "search/search_space.hpp"
#include "search/tune.hpp"

namespace clsweep {

// The fastest launch and the leanest, as `tune` says. `journal.earlier` holds this search's points alone.
std::vector<Measurement> search_winners(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal,
                                        const Journal& journal, Seconds time);

// The fastest launch's figure alone. Its launches get no rows.
std::optional<Gbps> search_peak(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal,
                                Seconds time);

}  // namespace clsweep
