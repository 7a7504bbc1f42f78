#pragma once

#include <cstddef>
#include <span>

namespace clsweep::stats {

// When a sample of durations is large enough: once its median is known well, or its time is spent.
struct StoppingRule {
  std::size_t least;
  std::size_t most;
  double wanted_error;  // Half the interval of the median, as a share of it.
  double time_allowed;  // In the unit of the sample.

  // How many more values to take before asking again; none to stop.
  [[nodiscard]] std::size_t more_wanted(std::span<const double> sample) const;
};

}  // namespace clsweep::stats
