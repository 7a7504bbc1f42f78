#include "point/saturation.hpp"

#include <algorithm>

#include "base/statistics.hpp"

namespace clsweep {
namespace {

constexpr double fall_after_peak = 0.10;
constexpr double late_rise = 0.05;
constexpr double early_share_of_grid = 0.80;
constexpr double cliff_loss = 0.05;
constexpr std::size_t fewest_counts_for_verdict = 3;

std::optional<Measured> first_reaching(const SomePoints& points, Gbps bandwidth) {
  const auto found =
      std::ranges::find_if(points, [&](const Measured& point) { return reaches(point, bandwidth); });
  return found == points.end() ? std::nullopt : std::optional{found->get()};
}

std::optional<Verdict> verdict_of(const SomePoints& curve, Gbps peak) {
  if (curve.size() < fewest_counts_for_verdict)
    return std::nullopt;
  if (curve.back().get().bandwidth < peak * (1 - fall_after_peak))
    return Verdict::falls_after_peak;
  Gbps early;
  for (const Measured& point : curve)
    if (point.launch.work_items / curve.back().get().launch.work_items <= early_share_of_grid)
      early = std::max(early, point.bandwidth);
  if (early == Gbps{})
    return std::nullopt;
  return peak > early * (1 + late_rise) ? Verdict::still_rising : Verdict::saturated;
}

void add_cliffs(const SomePoints& of_one_size, std::vector<Cliff>& cliffs) {
  for (std::size_t i = 1; i < of_one_size.size(); ++i) {
    const Measured& before = of_one_size[i - 1];
    const Measured& after = of_one_size[i];
    if (!before.launch.groups || !after.launch.groups)
      continue;
    const Workgroups a_few = std::max(Workgroups{1}, *before.launch.groups / 8);
    const Share loss{1 - after.bandwidth / before.bandwidth};
    const bool within_noise =
        before.interval && after.interval && after.interval->high >= before.interval->low;
    if (*after.launch.groups - *before.launch.groups <= a_few && loss.value > cliff_loss && !within_noise)
      cliffs.push_back({before, after, loss});
  }
}

std::optional<Agreement> agreement_below(Points points, WorkItems knee) {
  std::vector<double> spreads;
  for (auto first = points.begin(), end = first; first != points.end() && first->launch.work_items < knee;
       first = end) {
    end = std::find_if(first, points.end(), [&](const Measured& point) {
      return point.launch.work_items != first->launch.work_items;
    });
    if (const auto [worst, best] = std::ranges::minmax(Points{first, end}, {}, &Measured::bandwidth);
        end - first > 1)
      spreads.push_back(1 - worst.bandwidth / best.bandwidth);
  }
  if (spreads.empty())
    return std::nullopt;
  return Agreement{spreads.size(), Share{stats::median(spreads)}, Share{std::ranges::max(spreads)}};
}

}  // namespace

const Measured& peak_of(Points points) {
  return *std::ranges::max_element(points, {}, &Measured::bandwidth);
}

std::optional<Need> need_for(Points points, Gbps bandwidth) {
  std::optional<Measured> below;
  for (const Measured& point : best_by_work_items(points)) {
    if (reaches(point, bandwidth))
      return Need{point, below, first_reaching(best_by_groups(points), bandwidth)};
    below = point;
  }
  return std::nullopt;
}

std::set<Launch> deciding_launches(Points points, Share threshold) {
  const Saturation found = saturation_of(points, threshold);
  return {found.peak.launch, found.knee.fewest_work_items.launch, found.last.launch};
}

Saturation saturation_of(Points points, Share threshold) {
  const Measured& peak = peak_of(points);
  const Gbps enough = peak.bandwidth * threshold.value;
  const SomePoints curve = best_by_work_items(points);
  Saturation result{.threshold = threshold,
                    .peak = peak,
                    .knee = need_for(points, enough).value(),
                    .last = curve.back(),
                    .verdict = verdict_of(curve, peak.bandwidth)};
  for (const auto& [size, of_size] : points_by_size(points)) {
    const Measured& best = std::ranges::max(of_size, {}, &Measured::bandwidth);
    result.sizes.push_back({size, best.bandwidth, first_reaching(of_size, enough)});
    add_cliffs(of_size, result.cliffs);
  }
  std::ranges::stable_sort(result.cliffs, std::greater{}, &Cliff::loss);
  result.agreement = agreement_below(points, result.knee.fewest_work_items.launch.work_items);
  return result;
}

}  // namespace clsweep
