#include "search/wave_search.hpp"

#include <numeric>

namespace clsweep {
namespace {

constexpr std::size_t most_guesses = 8;
// Smaller groups that come this near to the peak are not held back by a wave of their own.
constexpr Share near_the_peak{0.8};

// As many work-items fit; or registers that were left over now hold another group; or something that each
// group takes, such as local memory, allows no more groups.
std::vector<Workgroups> after_larger(Wave larger, GroupSize size, ComputeUnits units) {
  const std::uint64_t step = std::gcd(larger.groups.value, units.value);
  const Workgroups as_many{(larger.groups * larger.size).value / size.value / step * step};
  return {as_many, as_many + Workgroups{step}, larger.groups};
}

}  // namespace

std::vector<Workgroups> likely_waves(Points points, GroupSize size, std::optional<Wave> larger,
                                     ComputeUnits units) {
  if (larger)
    return after_larger(*larger, size, units);
  const auto by_size = points_by_size(points);
  const SomePoints& of_size = by_size.at(size);
  const Gbps best = std::ranges::max(of_size, {}, &Measured::bandwidth).get().bandwidth;
  if (size != by_size.rbegin()->first && best >= peak_of(points).bandwidth * near_the_peak.value)
    return {};
  // Up to a wave, bandwidth grows nearly as the count does. So this is between a sixth of one and all of
  // it.
  const Measured& halfway =
      *std::ranges::find_if(of_size, [&](const Measured& point) { return point.bandwidth > best / 2; });
  const std::uint64_t least = halfway.launch.groups.value().value;
  const std::uint64_t most = 6 * least;
  std::vector<Workgroups> counts;
  // Some drivers count the parts of a core as compute units, so that one group takes several.
  for (const std::uint64_t parts : {16U, 8U, 4U, 2U})
    if (const std::uint64_t count = units.value / parts;
        units.value % parts == 0 && count >= least && count < most)
      counts.emplace_back(count);
  for (std::uint64_t count = divide_up(least, units.value) * units.value;
       count < most && counts.size() < most_guesses; count += units.value)
    counts.emplace_back(count);
  return counts;
}

}  // namespace clsweep
