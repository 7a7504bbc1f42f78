#pragma once
// Figures from different times differ by whatever else the machine did. So rivals are measured again,
// together and in turns, before one is called faster than another.

#include <vector>

#include "measure/sampler.hpp"

namespace clsweep {

// Measures launches of one kernel and array in turns. The fastest is first, and those without a figure last.
std::vector<Measurement> rank_rivals(Sampler& sampler, const Kernel& kernel, const std::vector<Point>& rivals,
                                     Effort effort);

enum class Lead {
  none,
  likely,  // Its typical bandwidth is higher by more than the margin. That is enough for a step of a search.
  clear,   // It also won more turns than chance explains, which from eight turns on allows for a lost one.
};

// Of two measurements that were made together. One that has a figure clearly leads one that has none.
Lead lead_of(const Measurement& challenger, const Measurement& holder, Share margin);

struct Challenge {
  Measurement challenger;
  Measurement holder;
  Lead lead = Lead::none;  // The challenger's.
};

// Measures two launches together, and judges them. With Effort::decisive, a challenger that is truly faster
// has a clear lead although one run was disturbed.
Challenge challenge(Sampler& sampler, const Kernel& kernel, const Point& challenger, const Point& holder,
                    Share margin, Effort effort = Effort::decisive);

}  // namespace clsweep
