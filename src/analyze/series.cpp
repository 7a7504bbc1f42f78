#include "analyze/series.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

namespace clsweep::analyze {
namespace {

void merge_repeats(std::vector<Measured>& points) {
  std::ranges::sort(points, {}, [](const Measured& point) {
    return std::tuple{point.launch, !is_winner(point.flags), -point.bandwidth.value};
  });
  std::vector<Measured> merged;
  for (const Measured& point : points) {
    if (merged.empty() || merged.back().launch != point.launch)
      merged.push_back(point);
    for (const Flag title : {Flag::fastest, Flag::leanest})
      if (point.flags.has(title))
        merged.back().flags.set(title);
  }
  points = std::move(merged);
}

// The points must be in the order of `count`.
template <class Count>
std::vector<Measured> best_of_each(const std::vector<Measured>& points, Count count) {
  std::vector<Measured> best;
  for (const Measured& point : points) {
    if (best.empty() || count(best.back()) != count(point))
      best.push_back(point);
    else if (point.bandwidth > best.back().bandwidth)
      best.back() = point;
  }
  return best;
}

}  // namespace

std::vector<Series> group_series(std::span<const Row> rows) {
  std::map<DeviceKey, std::map<WorkKey, Series>> grouped;
  for (const Row& row : rows) {
    if (!row.bandwidth)
      continue;
    Series& series = grouped[row.source][row.work];
    series.compute_units = std::max(series.compute_units, row.compute_units);
    series.pin = std::max(series.pin, row.pin);
    series.points.push_back({launch_of(row), *row.bandwidth, row.interval, row.flags});
  }
  std::vector<Series> all;
  for (auto& [source, by_work] : grouped) {
    for (auto& [work, series] : by_work) {
      series.source = source;
      series.work = work;
      merge_repeats(series.points);
      all.push_back(std::move(series));
    }
  }
  return all;
}

std::vector<DeviceKey> devices_of(std::span<const Series> series) {
  std::set<DeviceKey> devices;
  for (const Series& one : series)
    devices.insert(one.source);
  return {devices.begin(), devices.end()};
}

std::vector<std::span<const Series>> families_of(std::span<const Series> series) {
  const auto job = [](const Series& one) { return std::tie(one.source, one.work.kernel, one.work.type); };
  std::vector<std::span<const Series>> families;
  while (!series.empty()) {
    const auto end =
        std::ranges::find_if(series, [&](const Series& one) { return job(one) != job(series.front()); });
    families.emplace_back(series.begin(), end);
    series = {end, series.end()};
  }
  return families;
}

std::span<const Series> series_of(std::span<const Series> series, const DeviceKey& device) {
  // clang 14 cannot compile libstdc++'s ranges::equal_range.
  return {std::ranges::lower_bound(series, device, {}, &Series::source),
          std::ranges::upper_bound(series, device, {}, &Series::source)};
}

bool has_flag(const Series& series, Flag flag) {
  return std::ranges::any_of(series.points, [&](const Measured& point) { return point.flags.has(flag); });
}

std::vector<GroupSize> group_sizes_of(const Series& series) {
  std::set<GroupSize> sizes;
  for (const Measured& point : series.points)
    if (point.launch.group_size)
      sizes.insert(*point.launch.group_size);
  return {sizes.begin(), sizes.end()};
}

std::vector<Measured> points_of_size(const Series& series, GroupSize size) {
  std::vector<Measured> points;
  std::ranges::copy_if(series.points, std::back_inserter(points),
                       [&](const Measured& point) { return point.launch.group_size == size; });
  return points;
}

std::vector<Measured> best_by_work_items(const Series& series) {
  return best_of_each(series.points, [](const Measured& point) { return point.launch.work_items; });
}

std::vector<Measured> best_by_groups(const Series& series) {
  const auto groups = [](const Measured& point) { return point.launch.groups; };
  std::vector<Measured> points = series.points;
  std::erase_if(points, [&](const Measured& point) { return !groups(point); });
  std::ranges::stable_sort(points, {}, groups);
  return best_of_each(points, groups);
}

}  // namespace clsweep::analyze
