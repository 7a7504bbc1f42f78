#pragma once
// The command `memory`, and its curves for the terminal, as JSON, as a figure and in the report.

#include <span>
#include <string>

#include "base/json.hpp"
#include "render/figure.hpp"
#include "studies/memory/levels.hpp"
#include "views/report/study.hpp"

namespace clsweep::memory {

Command memory_command();
Study study();

std::string memory_text(const MemoryCurve& curve);

// `memory_latency_ns` and `levels`.
Json levels_json(const MemoryCurve& curve);

// There must be a curve.
Figure memory_figure(std::span<const MemoryCurve> curves);

}  // namespace clsweep::memory
