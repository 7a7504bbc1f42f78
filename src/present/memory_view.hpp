#pragma once
// Latency and bandwidth by footprint, for the terminal, as a figure and in the report.

#include <span>
#include <string>

#include "analyze/memory_levels.hpp"
#include "analyze/series.hpp"
#include "present/figure.hpp"
#include "present/html.hpp"

namespace clsweep::present {

std::string memory_text(const analyze::MemoryCurve& curve);

// There must be a curve.
Figure memory_figure(std::span<const analyze::MemoryCurve> curves);

// Sets each curve's memory latency beside the one that the slope of each sweep of that device implies.
// `sweeps` may be empty.
Section memory_section(std::span<const analyze::MemoryCurve> curves, std::span<const analyze::Series> sweeps);

}  // namespace clsweep::present
