// Far below saturation each work-item waits once for memory in each round of its loop, so the slope of
// bandwidth against work-items gives the latency.

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "analysis/curve/saturation.hpp"
#include "base/statistics.hpp"

namespace clsweep {
namespace {

constexpr double slope_ends_at_share_of_peak = 0.20;
// A CPU runs a group's work-items in turn, so its points scatter far more than this about any one slope.
constexpr double most_scatter_about_slope = 0.15;

// The arrays that a built-in kernel reads or writes. Nothing for other kernels, and for `write`, which waits
// for nothing.
std::optional<std::uint64_t> waiting_streams(std::string_view kernel) {
  constexpr std::array<std::pair<std::string_view, std::uint64_t>, 6> streams{
      {{"add", 3}, {"triad", 3}, {"copy", 2}, {"dot", 2}, {"maxdiff", 2}, {"sum", 1}}};
  for (const auto& [known, count] : streams)
    if (equal_ignoring_case(known, kernel))
      return count;
  return std::nullopt;
}

}  // namespace

std::optional<LittlesLaw> littles_law(const WorkKey& work, Points points, Gbps peak) {
  const auto streams = waiting_streams(work.kernel);
  const auto type = from_name<ElementType>(work.type);
  if (!streams || work.own.form || !type || work.layout == name(Layout::contiguous))
    return std::nullopt;

  std::vector<double> slopes;
  std::set<WorkItems> counts;
  for (const Measured& point : points) {
    if (point.bandwidth <= peak * slope_ends_at_share_of_peak) {
      slopes.push_back(point.bandwidth.value / point.launch.work_items.real());
      if (counts.size() < 2)
        counts.insert(point.launch.work_items);
    }
  }
  if (counts.size() < 2)
    return std::nullopt;
  const double slope = stats::median(slopes);
  std::ranges::transform(slopes, slopes.begin(), [&](double one) { return std::abs(one / slope - 1); });
  if (stats::median(slopes) > most_scatter_about_slope)
    return std::nullopt;

  const Bytes per_round =
      size_of(*type) * *streams * work.width.value_or(Width{1}).value * work.unroll.value_or(Unroll{1}).value;
  return LittlesLaw{
      .per_work_item = Gbps{slope},
      .per_round = per_round,
      .latency = Seconds{per_round.real() / slope / 1e9},
      .in_flight = Bytes{static_cast<std::uint64_t>(std::llround(per_round.real() * peak.value / slope))}};
}

}  // namespace clsweep
