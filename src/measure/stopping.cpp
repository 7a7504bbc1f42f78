#include "measure/stopping.hpp"

#include <algorithm>
#include <numeric>

#include "base/statistics.hpp"

namespace clsweep::stats {

std::size_t StoppingRule::more_wanted(std::span<const double> sample) const {
  if (sample.size() < least)
    return least - sample.size();
  if (sample.size() >= most || std::reduce(sample.begin(), sample.end()) >= time_allowed)
    return 0;
  if (const auto error = relative_error(sample); error && *error <= wanted_error)
    return 0;
  // The interval's ends move inward at 8, 11, 13 and so on: fewer than three more rarely narrow it.
  return std::min(most - sample.size(), std::max<std::size_t>(3, sample.size() / 3));
}

}  // namespace clsweep::stats
