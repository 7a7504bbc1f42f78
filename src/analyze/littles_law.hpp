#pragma once
// Far below saturation each work-item waits once for memory in each round of its loop, so the slope of
// bandwidth against work-items gives the latency.

#include <optional>
#include <string_view>

#include "analyze/saturation.hpp"

namespace clsweep::analyze {

// The arrays that a built-in kernel reads or writes. Nothing for other kernels, and for `write`, which waits
// for nothing.
std::optional<std::uint64_t> waiting_streams(std::string_view kernel);

// A file with no width or unroll is taken to have 1.
std::optional<LittlesLaw> littles_law(const Series& series, Gbps peak);

}  // namespace clsweep::analyze
