#include "analysis/curve/series.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/statistics.hpp"

namespace clsweep {
namespace {

// Returns Series::gap_between_runs.
std::optional<Share> merge_repeats(std::vector<Measured>& points) {
  std::ranges::sort(points, {}, [](const Measured& point) {
    return std::tuple{point.launch, !is_winner(point.flags), -point.bandwidth.value};
  });
  std::size_t kept = 0;
  std::vector<double> gaps;
  for (const Measured& point : points) {
    if (kept == 0 || points[kept - 1].launch != point.launch)
      points[kept++] = point;
    else if (&point == &points.back() || (&point)[1].launch != point.launch)
      gaps.push_back(1 - point.bandwidth / points[kept - 1].bandwidth);
    for (const Flag title : {Flag::fastest, Flag::leanest})
      if (point.flags.has(title))
        points[kept - 1].flags.set(title);
  }
  points.resize(kept);
  return gaps.size() * 2 > kept ? std::optional{Share{stats::median(gaps)}} : std::nullopt;
}

Series series_from(const RowList& rows, Share threshold) {
  Series series{.source = rows.front()->source(), .work = rows.front()->work()};
  std::vector<Measured> points;
  points.reserve(rows.size());
  for (const Row* row : rows) {
    series.compute_units = std::max(series.compute_units, row->series->compute_units);
    series.reported_units = std::max(series.reported_units, row->series->reported_units);
    series.pin = std::max(series.pin, row->series->pin);
    series.completion = std::max(series.completion, row->series->origin->completion);
    points.push_back({row->launch, *row->bandwidth, row->interval, row->flags});
  }
  series.gap_between_runs = merge_repeats(points);
  // Where the range decides the work-items, shapes are rivals and form no curve.
  const bool is_curve = series.work.own.form != LaunchForm::each;
  if (is_curve)
    set_aside_lucky_points(points);
  series.storage = std::make_shared<std::vector<Measured>>(std::move(points));
  series.points = *series.storage;
  const Points best{std::ranges::max_element(series.points, {}, &Measured::bandwidth), 1};
  series.found = saturation_of(is_curve ? series.points : best, threshold, series.compute_units);
  series.found.little = littles_law(series.work, series.points, series.found.peak.bandwidth);
  for (const Row* row : rows)
    if (row->launch == series.found.peak.launch && row->bandwidth == series.found.peak.bandwidth &&
        row->detail->seconds_per_launch > Seconds{0})
      series.peak_time = row->detail->seconds_per_launch;
  if (series.pin)
    series.found.pin_share = Share{series.found.peak.bandwidth / *series.pin};
  return series;
}

// A sweep's curve, even where a search has added to it.
bool is_full_curve(const Series& series) {
  constexpr std::size_t fewest_points_a_size = 8;
  const auto by_size = points_by_size(series.points);
  return by_size.size() > 1 && std::ranges::all_of(by_size, [](const auto& size) {
           return size.second.size() >= fewest_points_a_size;
         });
}

}  // namespace

std::vector<Series> group_series(const RowList& rows, Share threshold) {
  std::map<std::tuple<const DeviceKey&, const WorkKey&>, RowList> grouped;
  for (const Row* row : rows)
    if (row->bandwidth)
      grouped[std::tie(row->source(), row->work())].push_back(row);
  std::vector<Series> all;
  all.reserve(grouped.size());
  for (const auto& [key, its_rows] : grouped) {
    Series& series = all.emplace_back(series_from(its_rows, threshold));
    const auto [least, most] =
        std::ranges::minmax(its_rows, {}, [](const Row* row) { return row->series->searched; });
    if (const Searched all_rows = least->series->searched;
        all_rows == Searched::yes || (all_rows == Searched::perhaps && !is_full_curve(series)))
      series.kind = SeriesKind::trail;
    if (most->series->searched != Searched::no)
      series.gap_between_runs.reset();
  }
  return all;
}

std::vector<DeviceKey> devices_of(SeriesSpan series) {
  std::set<DeviceKey> devices;
  for (const Series& one : series)
    devices.insert(one.source);
  return {devices.begin(), devices.end()};
}

std::vector<SeriesSpan> families_of(SeriesSpan series) {
  const auto job = [](const Series& one) { return std::tie(one.source, one.work.kernel, one.work.type); };
  std::vector<SeriesSpan> families;
  while (!series.empty()) {
    const auto end =
        std::ranges::find_if(series, [&](const Series& one) { return job(one) != job(series.front()); });
    families.emplace_back(series.begin(), end);
    series = {end, series.end()};
  }
  return families;
}

SeriesSpan series_of(SeriesSpan series, const DeviceKey& device) {
  // clang 14 cannot compile libstdc++'s ranges::equal_range.
  return {std::ranges::lower_bound(series, device, {}, &Series::source),
          std::ranges::upper_bound(series, device, {}, &Series::source)};
}

bool has_flag(const Series& series, Flag flag) {
  return std::ranges::any_of(series.points, [&](const Measured& point) { return point.flags.has(flag); });
}

}  // namespace clsweep
