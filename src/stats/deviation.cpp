#include "stats/deviation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/summary.hpp"

namespace clsweep::stats {

double robust_deviation(std::span<const double> sample) {
  constexpr double normal_scale = 1.4826;
  const double centre = median(sample);
  std::vector<double> distances(sample.size());
  std::ranges::transform(sample, distances.begin(), [&](double value) { return std::abs(value - centre); });
  return normal_scale * median(distances);
}

}  // namespace clsweep::stats
