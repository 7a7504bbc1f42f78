#include "search/confirm.hpp"

#include <algorithm>
#include <functional>

#include "base/statistics.hpp"

namespace clsweep {

std::vector<Measurement> rank_rivals(Sampler& sampler, const Kernel& kernel, const std::vector<Point>& rivals,
                                     Effort effort) {
  std::vector<Measurement> results = sampler.measure_together(kernel, rivals, effort);
  std::ranges::stable_sort(results, std::greater{}, &Measurement::score);
  return results;
}

Lead lead_of(const Measurement& challenger, const Measurement& holder, Share margin) {
  if (!challenger.score() || !holder.score())
    return challenger.score() ? Lead::clear : Lead::none;
  const Timing& ours = *challenger.timing;
  const Timing& theirs = *holder.timing;
  if (ours.bandwidth <= theirs.bandwidth * (1 + margin.value))
    return Lead::none;
  std::vector<double> speedups;
  for (std::size_t turn = 0; turn < std::min(ours.samples.size(), theirs.samples.size()); ++turn)
    speedups.push_back((ours.bytes_per_launch / ours.samples[turn]) /
                       (theirs.bytes_per_launch / theirs.samples[turn]));
  const auto interval = stats::median_interval(speedups);
  return interval && interval->low > 1 ? Lead::clear : Lead::likely;
}

Challenge challenge(Sampler& sampler, const Kernel& kernel, const Point& challenger, const Point& holder,
                    Share margin, Effort effort) {
  const std::vector<Measurement> both = sampler.measure_together(kernel, {challenger, holder}, effort);
  return {both[0], both[1], lead_of(both[0], both[1], margin)};
}

}  // namespace clsweep
