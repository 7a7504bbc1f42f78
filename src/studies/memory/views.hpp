#pragma once
// Latency and bandwidth by footprint, for the terminal, as a figure and in the report.

#include <span>
#include <string>

#include "analysis/curve/series.hpp"
#include "base/json.hpp"
#include "render/figure.hpp"
#include "render/html.hpp"
#include "studies/memory/levels.hpp"

namespace clsweep::memory {

std::string memory_text(const MemoryCurve& curve);

// `memory_latency_ns` and `levels`.
Json levels_json(const MemoryCurve& curve);

// There must be a curve.
Figure memory_figure(std::span<const MemoryCurve> curves);

// Sets each curve's memory latency beside the one that the slope of each sweep of that device implies.
// `sweeps` may be empty.
Section memory_section(std::span<const MemoryCurve> curves, SeriesSpan sweeps);

}  // namespace clsweep::memory
