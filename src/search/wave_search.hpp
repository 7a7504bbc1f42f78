#pragma once
// Where to look for the end of a wave. Nothing here depends on a vendor: the launches decide.

#include "analysis/curve/curve.hpp"

namespace clsweep {

struct Wave {
  Workgroups groups;
  GroupSize size;
  Gbps bandwidth;
};

// The counts of this size worth trying with one group more, the likeliest first. `larger` is the wave of the
// next larger groups, if they showed one.
std::vector<Workgroups> likely_waves(Points points, GroupSize size, std::optional<Wave> larger,
                                     ComputeUnits units);

}  // namespace clsweep
