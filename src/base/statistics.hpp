#pragma once
// The median of a sample and how well it is known.

#include <optional>
#include <span>

namespace clsweep::stats {

inline constexpr double confidence_level = 0.90;

struct Range {
  double low;
  double high;
};

// The sample must not be empty.
double median(std::span<const double> sample);

// The mean of the values within `reach` times the median of it, or else the median. Where a sample has two
// near levels, the median is one or the other.
double central_mean(std::span<const double> sample, double reach);

// The median absolute deviation, scaled to equal the standard deviation of a normal sample. Boost 1.74's own
// is wrong. The sample must not be empty.
double robust_deviation(std::span<const double> sample);

// The narrowest pair of order statistics that holds the true median at `confidence_level` or better,
// whatever the distribution. Fewer than five values have none.
std::optional<Range> median_interval(std::span<const double> sample);

// Half the interval's width, as a share of the median.
std::optional<double> relative_error(std::span<const double> sample);

}  // namespace clsweep::stats
