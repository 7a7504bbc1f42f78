#pragma once
// Timing is by the host's clock alone: it is what a program waits for, and some drivers' event times are
// false.

#include <span>

#include "measure/timing.hpp"
#include "studies/offload/survey.hpp"

namespace clsweep::offload {

// The median of each phase.
PhaseTimes median_phases(std::span<const PhaseTimes> samples);

}  // namespace clsweep::offload
