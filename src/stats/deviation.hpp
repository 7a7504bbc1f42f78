#pragma once

#include <span>

namespace clsweep::stats {

// The median absolute deviation, scaled to equal the standard deviation of a normal sample. Boost 1.74's own
// is wrong. The sample must not be empty.
double robust_deviation(std::span<const double> sample);

}  // namespace clsweep::stats
