#pragma once
// The figures of `offload`. Findings without a conclusion are left out; with no other, there is no panel.

#include <span>

#include "offload/survey.hpp"
#include "render/figure.hpp"

namespace clsweep::offload {

// Stacked bars: where the time of each way of working goes.
Figure offload_time_figure(std::span<const Finding> findings);

// Each way of working against all cores, by size and by number of calls.
Figure offload_break_even_figure(std::span<const Finding> findings);

}  // namespace clsweep::offload
