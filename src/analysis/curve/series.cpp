#include "analysis/curve/series.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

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
    Flags& flags = points[kept - 1].flags;
    flags.set(Flag::unproven, flags.has(Flag::unproven) || !point.is_proven());
    for (const Flag title : {Flag::fastest, Flag::leanest})
      flags.set(title, (flags.has(title) || point.flags.has(title)) && !flags.has(Flag::unproven));
  }
  points.resize(kept);
  return gaps.size() * 2 > kept ? std::optional{Share{stats::median(gaps)}} : std::nullopt;
}

Series series_from(const RowList& rows, SeriesKind kind, Share threshold) {
  Series series{.source = rows.front()->source(), .work = rows.front()->work(), .kind = kind};
  std::vector<Measured> points;
  points.reserve(rows.size());
  for (const Row* row : rows) {
    series.compute_units = std::max(series.compute_units, row->series->compute_units);
    series.reported_units = std::max(series.reported_units, row->series->reported_units);
    series.pin = std::max(series.pin, row->series->pin);
    series.completion = std::max(series.completion, row->series->origin->completion);
    points.push_back({row->launch, *row->bandwidth, row->interval, row->flags});
  }
  const auto gap = merge_repeats(points);
  if (std::ranges::all_of(rows, [](const Row* row) { return row->series->searched == Searched::no; }))
    series.gap_between_runs = gap;
  set_aside_lucky_points(points);
  const Measured best = peak_of(points);
  for (Measured& point : points)
    point.set_aside |= !best.is_proven();
  series.storage = std::make_shared<std::vector<Measured>>(std::move(points));
  series.points = *series.storage;
  const bool is_a_curve = best.is_proven() && !series.varies_only_shape();
  series.found =
      saturation_of(is_a_curve ? series.points : Points{&best, 1}, threshold, series.compute_units);
  if (has_flag(series, Flag::unproven))  // It would compare launches that may compute different things.
    series.found.agreement.reset();
  if (has_pattern(series.work))  // It moves far more than its figures count.
    series.pin.reset();
  else
    series.found.little = littles_law(series.work, series.points, series.found.peak.bandwidth);
  for (const Row* row : rows)
    if (row->launch == series.found.peak.launch && row->bandwidth == series.found.peak.bandwidth &&
        row->detail->seconds_per_launch > Seconds{0})
      series.peak_time = row->detail->seconds_per_launch;
  if (series.pin)
    series.found.pin_share = Share{series.found.peak.bandwidth / *series.pin};
  return series;
}

// A file with no record of its run may hold a sweep beside a search. A sweep has many launches of each size.
bool hold_a_sweep(const RowList& rows) {
  constexpr std::size_t fewest_points_a_size = 8;
  std::map<GroupSize, std::set<Launch>> by_size;
  for (const Row* row : rows)
    if (row->series->searched == Searched::perhaps && row->launch.group_size)
      by_size[*row->launch.group_size].insert(row->launch);
  return by_size.size() > 1 && std::ranges::all_of(by_size, [](const auto& size) {
           return size.second.size() >= fewest_points_a_size;
         });
}

std::uint64_t elements_in_flight(const WorkKey& work) {
  return work.width.value_or(Width{1}).value * work.unroll.value_or(Unroll{1}).value;
}

// It has one size of group, and its largest launch is far from covering the array at once.
bool stops_early(const Series& one) {
  constexpr double fewest_rounds = 4;
  const auto type = from_name<ElementType>(one.work.type);
  const double in_a_round =
      one.found.last.launch.work_items.real() * static_cast<double>(elements_in_flight(one.work));
  return group_sizes_of(one.points).size() == 1 && type && one.work.array &&
         in_a_round * fewest_rounds <=
             elements_taken(elements_in(*one.work.array, *type), one.work.stride, one.work.offset).real();
}

// A GPU's sweep measures a deep variant far short of the others. One that outdoes them has a peak of its own.
bool is_a_rise_beside(const Series& one, const Series& whole) {
  constexpr std::uint64_t times_shorter = 4;
  return one.is_proven() && one.is_from_memory() == whole.is_from_memory() && stops_early(one) &&
         elements_in_flight(one.work) > elements_in_flight(whole.work) &&
         one.found.last.launch.work_items <= whole.found.last.launch.work_items / times_shorter &&
         one.peak() <= whole.peak() * (1 + default_tolerance.value);
}

// With one size of group, the saw of a pattern's waves passes for scatter. Its variants are measured in
// turns, so if one has a smooth curve, the device was quiet.
void share_quiet(const std::vector<Series*>& variants) {
  const auto is_smooth = [](const Series* one) {
    constexpr std::size_t long_curve = 12;
    return one->found.has_shape && one->points.size() >= long_curve && one->found.noise.is_slight();
  };
  const auto smooth = std::ranges::find_if(variants, is_smooth);
  if (smooth == variants.end())
    return;
  for (Series* one : variants)
    if (one->found.has_shape && !one->found.noise.is_slight() && !one->found.peak.flags.has(Flag::noisy))
      one->found = saturation_of(one->points, one->found.threshold, one->compute_units,
                                 (*smooth)->found.noise.scatter);
}

void relate_variants(std::vector<Series>& all) {
  std::map<std::pair<DeviceKey, WorkKey>, std::vector<Series*>> jobs;
  for (Series& one : all)
    if (one.kind == SeriesKind::sweep && !one.work.own.form)
      jobs[{one.source, job_at_its_size(one.work)}].push_back(&one);
  for (const auto& [job, variants] : jobs) {
    if (has_pattern(job.second))
      share_quiet(variants);
    WorkItems longest;
    for (const Series* one : variants)
      longest = std::max(longest, one->found.last.launch.work_items);
    const Series& whole = *std::ranges::max(variants, {}, [&](const Series* one) {
      const bool is_whole = !stops_early(*one) || one->found.last.launch.work_items == longest;
      return std::pair{one->found.has_shape && is_whole, one->peak()};
    });
    for (Series* one : variants)
      if (whole.found.has_shape && is_a_rise_beside(*one, whole))
        hold_against(whole.found, one->points, one->found);
  }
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
    const Searched most = hold_a_sweep(its_rows) ? Searched::perhaps : Searched::no;
    const auto kind_of = [&](const Row* row) {
      return row->series->searched <= most ? SeriesKind::sweep : SeriesKind::search;
    };
    for (const auto& [kind, of_kind] : grouped_by(its_rows, kind_of))
      all.push_back(series_from(of_kind, kind, threshold));
  }
  relate_variants(all);
  return all;
}

std::set<WorkKey> captured_kernels(const RowList& rows) {
  std::set<WorkKey> captured;
  for (const Row* row : rows)
    if (row->flags.has(Flag::captured) || row->flags.has(Flag::unproven))
      captured.insert(kernel_of(row->work()));
  return captured;
}

SeriesList list_of(SeriesSpan series) {
  return vector_of(series, [](const Series& one) { return &one; });
}

SeriesList of_kind(SeriesSpan series, SeriesKind kind) {
  return those_of(list_of(series), [&](const Series& one) { return one.kind == kind; });
}

std::vector<Series> proven_series(SeriesSpan series) {
  return copies_of(those_of(list_of(series), &Series::is_proven));
}

std::vector<Series> copies_of(const SeriesList& series) {
  return vector_of(series, [](const Series* one) { return *one; });
}

std::map<WorkKey, SeriesList> by_work(const SeriesList& series, WorkKey (*part)(const WorkKey&)) {
  return grouped_by(series, [&](const Series* one) { return part(one->work); });
}

std::vector<DeviceKey> devices_of(SeriesSpan series) {
  const auto devices = set_of(series, &Series::source);
  return {devices.begin(), devices.end()};
}

std::vector<SeriesSpan> families_of(SeriesSpan series) {
  const auto job = [](const Series& one) { return std::pair{one.source, kernel_and_type(one.work)}; };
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

bool has_curves_by_size(const Series& series) {
  const std::size_t sizes = group_sizes_of(series.points).size();
  std::set<Workgroups> counts;
  for (const Measured& point : series.points)
    if (point.launch.groups && (!point.set_aside || !point.is_proven()))
      counts.insert(*point.launch.groups);
  return sizes > 0 && !counts.empty() && (counts.size() > 2 || sizes <= 8);
}

bool has_flag(const Series& series, Flag flag) {
  return std::ranges::any_of(series.points, [&](const Measured& point) { return point.flags.has(flag); });
}

}  // namespace clsweep
