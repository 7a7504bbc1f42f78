#include "analysis/compare/regions.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "base/statistics.hpp"

namespace clsweep {

std::vector<Path> paths_through(std::span<const PointPair> points) {
  Path by_work_items(points.size());
  std::iota(by_work_items.begin(), by_work_items.end(), 0);
  Path by_groups = by_work_items;
  std::ranges::stable_sort(by_groups, {}, [&](std::size_t i) { return points[i].launch.groups; });
  std::vector<Path> paths{by_work_items, by_groups};
  std::map<GroupSize, Path> by_size;
  for (const std::size_t i : by_work_items)
    if (const auto size = points[i].launch.group_size)
      by_size[*size].push_back(i);
  for (auto& size : by_size)
    paths.push_back(std::move(size.second));
  return paths;
}

Share scatter_of(std::span<const PointPair> points, const std::vector<Path>& paths) {
  constexpr std::size_t fewest_points = 8;
  if (points.size() < fewest_points)
    return Share{};
  std::vector<double> steps;
  for (const Path& path : paths)
    for (std::size_t i = 1; i < path.size(); ++i)
      steps.push_back(std::log1p(points[path[i]].change().value) -
                      std::log1p(points[path[i - 1]].change().value));
  return Share{stats::robust_deviation(steps) / std::numbers::sqrt2};
}

double stray_share(std::span<const Evidence> evidence, const std::vector<Path>& paths) {
  std::vector<int> times_alone(evidence.size());
  for (const Path& path : std::span{paths}.first(2)) {
    for (std::size_t i = 0; i < path.size(); ++i) {
      const bool company = (i > 0 && evidence[path[i - 1]] != Evidence::none) ||
                           (i + 1 < path.size() && evidence[path[i + 1]] != Evidence::none);
      times_alone[path[i]] += evidence[path[i]] != Evidence::none && !company ? 1 : 0;
    }
  }
  return static_cast<double>(std::ranges::count(times_alone, 2)) / static_cast<double>(evidence.size());
}

std::optional<Region> find_region(std::span<const PointPair> points, const std::vector<Path>& paths,
                                  std::span<const Evidence> evidence, Evidence enough, int margin) {
  std::span<const std::size_t> best;
  int best_lead = margin - 1;
  for (const Path& path : paths) {
    std::size_t start = 0;
    int lead = 0;
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (lead <= 0) {
        start = i;
        lead = 0;
      }
      const Evidence here = evidence[path[i]];
      lead += (here >= enough ? 1 : 0) - (here == Evidence::none ? 1 : 0);
      if (lead > best_lead) {
        best_lead = lead;
        best = std::span{path}.subspan(start, i + 1 - start);
      }
    }
  }
  if (best.empty())
    return std::nullopt;
  Path members{best.begin(), best.end()};
  std::erase_if(members, [&](std::size_t i) { return evidence[i] == Evidence::none; });
  return region_of(points, members);
}

Region region_of(std::span<const PointPair> points, const Path& members) {
  Launch least = points[members.front()].launch;
  Launch most = least;
  std::vector<double> changes;
  for (const std::size_t i : members) {
    const Launch& launch = points[i].launch;
    least = {std::min(least.work_items, launch.work_items), std::min(least.groups, launch.groups),
             std::min(least.group_size, launch.group_size)};
    most = {std::max(most.work_items, launch.work_items), std::max(most.groups, launch.groups),
            std::max(most.group_size, launch.group_size)};
    changes.push_back(points[i].change().value);
  }
  return {members.size(), least, most, Share{stats::median(changes)}};
}

}  // namespace clsweep
