#include "base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <boost/math/distributions/binomial.hpp>

namespace clsweep::stats {

double median(std::span<const double> sample) {
  std::vector<double> values(sample.begin(), sample.end());
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

double central_mean(std::span<const double> sample, double reach) {
  const double middle = median(sample);
  std::vector<double> near(sample.begin(), sample.end());
  std::erase_if(near, [&](double value) { return std::abs(value - middle) > reach * middle; });
  return near.empty() ? middle : std::reduce(near.begin(), near.end()) / static_cast<double>(near.size());
}

double robust_deviation(std::span<const double> sample) {
  constexpr double normal_scale = 1.4826;
  const double centre = median(sample);
  std::vector<double> distances(sample.size());
  std::ranges::transform(sample, distances.begin(), [&](double value) { return std::abs(value - centre); });
  return normal_scale * median(distances);
}

std::optional<Range> median_interval(std::span<const double> sample) {
  // The count of values below the true median is binomial, so the k-th smallest value lies above it with
  // probability cdf(k - 1).
  const boost::math::binomial below{static_cast<double>(sample.size()), 0.5};
  std::size_t rank = 0;
  while (rank < sample.size() && cdf(below, static_cast<double>(rank)) <= (1 - confidence_level) / 2)
    ++rank;
  if (rank == 0)
    return std::nullopt;
  std::vector<double> sorted(sample.begin(), sample.end());
  std::sort(sorted.begin(), sorted.end());
  return Range{sorted[rank - 1], sorted[sorted.size() - rank]};
}

std::optional<double> relative_error(std::span<const double> sample) {
  const auto interval = median_interval(sample);
  if (!interval)
    return std::nullopt;
  return (interval->high - interval->low) / 2 / median(sample);
}

}  // namespace clsweep::stats
