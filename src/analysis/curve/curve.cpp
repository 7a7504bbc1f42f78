#include "analysis/curve/curve.hpp"

#include <set>

namespace clsweep {
namespace {

// The points must be in the order of `count`.
template <class Range, class Count>
SomePoints best_of_each(const Range& points, Count count) {
  SomePoints best;
  for (const Measured& point : points) {
    if (point.set_aside)
      continue;
    if (best.empty() || count(best.back()) != count(point))
      best.emplace_back(point);
    else if (point.bandwidth > best.back().get().bandwidth)
      best.back() = point;
  }
  return best;
}

}  // namespace

const Measured& peak_of(Points points) {
  return *std::ranges::max_element(points, {}, [](const Measured& point) {
    return std::pair{point.is_proven(),
                     point.flags.has(Flag::noisy) && point.interval ? point.interval->low : point.bandwidth};
  });
}

void set_aside_lucky_points(std::span<Measured> points) {
  const Measured& peak = peak_of(points);
  for (Measured& point : points)
    point.set_aside = point.bandwidth > peak.bandwidth || (peak.is_proven() && !point.is_proven());
}

std::vector<GroupSize> group_sizes_of(Points points) {
  std::set<GroupSize> sizes;
  for (const Measured& point : points)
    if (point.launch.group_size)
      sizes.insert(*point.launch.group_size);
  return {sizes.begin(), sizes.end()};
}

std::map<GroupSize, SomePoints> points_by_size(Points points) {
  std::map<GroupSize, SomePoints> by_size;
  for (const Measured& point : points)
    if (point.launch.group_size && !point.set_aside)
      by_size[*point.launch.group_size].emplace_back(point);
  return by_size;
}

SomePoints best_by_work_items(Points points) {
  return best_of_each(points, [](const Measured& point) { return point.launch.work_items; });
}

SomePoints best_by_groups(Points points) {
  const auto groups = [](const Measured& point) { return point.launch.groups; };
  SomePoints sorted(points.begin(), points.end());
  std::erase_if(sorted, std::not_fn(groups));
  std::ranges::stable_sort(sorted, {}, groups);
  return best_of_each(sorted, groups);
}

}  // namespace clsweep
