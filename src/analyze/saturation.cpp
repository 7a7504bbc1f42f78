#include "analyze/saturation.hpp"

#include <algorithm>
#include <map>

#include "analyze/littles_law.hpp"
#include "stats/summary.hpp"

namespace clsweep::analyze {
namespace {

constexpr double fall_after_peak = 0.10;
constexpr double late_rise = 0.05;
constexpr double early_share_of_grid = 0.80;
constexpr double cliff_loss = 0.05;
constexpr std::size_t fewest_counts_for_verdict = 3;

std::optional<Measured> first_reaching(const std::vector<Measured>& points, Gbps bandwidth) {
  const auto found =
      std::ranges::find_if(points, [&](const Measured& point) { return reaches(point, bandwidth); });
  return found == points.end() ? std::nullopt : std::optional{*found};
}

std::optional<Verdict> verdict_of(const std::vector<Measured>& curve, Gbps peak) {
  if (curve.size() < fewest_counts_for_verdict)
    return std::nullopt;
  if (curve.back().bandwidth < peak * (1 - fall_after_peak))
    return Verdict::falls_after_peak;
  Gbps early;
  for (const Measured& point : curve)
    if (point.launch.work_items / curve.back().launch.work_items <= early_share_of_grid)
      early = std::max(early, point.bandwidth);
  if (early == Gbps{})
    return std::nullopt;
  return peak > early * (1 + late_rise) ? Verdict::still_rising : Verdict::saturated;
}

void add_cliffs(const std::vector<Measured>& of_one_size, std::vector<Cliff>& cliffs) {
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

std::optional<Agreement> agreement_below(const Series& series, WorkItems knee) {
  std::map<WorkItems, std::vector<Gbps>> shapes;
  for (const Measured& point : series.points)
    if (point.launch.work_items < knee)
      shapes[point.launch.work_items].push_back(point.bandwidth);
  std::vector<double> spreads;
  for (const auto& [work_items, figures] : shapes)
    if (figures.size() > 1)
      spreads.push_back(1 - std::ranges::min(figures) / std::ranges::max(figures));
  if (spreads.empty())
    return std::nullopt;
  return Agreement{spreads.size(), Share{stats::median(spreads)}, Share{std::ranges::max(spreads)}};
}

}  // namespace

const Measured& peak_of(const Series& series) {
  return *std::ranges::max_element(series.points, {}, &Measured::bandwidth);
}

std::optional<Need> need_for(const Series& series, Gbps bandwidth) {
  std::optional<Measured> below;
  for (const Measured& point : best_by_work_items(series)) {
    if (reaches(point, bandwidth))
      return Need{point, below, first_reaching(best_by_groups(series), bandwidth)};
    below = point;
  }
  return std::nullopt;
}

Saturation saturation_of(const Series& series, Share threshold) {
  const Measured& peak = peak_of(series);
  const Gbps enough = peak.bandwidth * threshold.value;
  const std::vector<Measured> curve = best_by_work_items(series);
  Saturation result{.peak = peak,
                    .knee = need_for(series, enough).value(),
                    .last = curve.back(),
                    .verdict = verdict_of(curve, peak.bandwidth)};
  if (series.pin)
    result.pin_share = Share{peak.bandwidth / *series.pin};

  std::map<GroupSize, std::vector<Measured>> by_size;
  for (const Measured& point : series.points)
    if (point.launch.group_size)
      by_size[*point.launch.group_size].push_back(point);
  for (const auto& [size, points] : by_size) {
    result.sizes.push_back(
        {size, std::ranges::max(points, {}, &Measured::bandwidth).bandwidth, first_reaching(points, enough)});
    add_cliffs(points, result.cliffs);
  }
  std::ranges::stable_sort(result.cliffs, std::greater{}, &Cliff::loss);
  result.agreement = agreement_below(series, result.knee.fewest_work_items.launch.work_items);
  result.little = littles_law(series, peak.bandwidth);
  return result;
}

}  // namespace clsweep::analyze
