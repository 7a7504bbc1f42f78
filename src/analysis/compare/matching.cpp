#include "analysis/compare/matching.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/curve/best.hpp"
#include "base/statistics.hpp"
#include "point/axes.hpp"

namespace clsweep {
namespace {

using RowsByPoint = std::map<WorkKey, std::map<Launch, RowList>>;

bool has_namesakes(const std::set<WorkKey>& works) {
  const auto kernels = set_of(works, kernel_of);
  return std::ranges::adjacent_find(kernels, {}, &WorkKey::kernel) != kernels.end();
}

// A column that one side lacks is left out of the match, as long as it has one value on the other side. Empty
// hints are a value, and calls match nothing else.
std::vector<SweepAxis> ignorable_columns(const RowList& base, const RowList& now) {
  const std::set<WorkKey> base_works = set_of(base, &Row::work);
  const std::set<WorkKey> new_works = set_of(now, &Row::work);
  const auto has_calls = [](const std::set<WorkKey>& works) {
    return std::ranges::any_of(works, [](const WorkKey& work) { return !call_method(work).empty(); });
  };
  std::vector<SweepAxis> ignorable;
  for (const SweepAxis& column : sweep_axes()) {
    const auto before = set_of(base_works, column.text);
    const auto after = set_of(new_works, column.text);
    const bool by_calls = column.name == "method" && (has_calls(base_works) || has_calls(new_works));
    if (column.name != "hints" && !by_calls && before.size() == 1 && after.size() == 1 &&
        (before.contains("") || after.contains("")))
      ignorable.push_back(column);
  }
  // Where a side does not say which kernels are the user's, that counts only if the other has both kinds.
  const auto says_whose = [](const RowList& rows) {
    return std::ranges::any_of(rows, [](const Row* row) { return row->series->says_whose_kernel; });
  };
  if (!(says_whose(base) && says_whose(now)) && !has_namesakes(base_works) && !has_namesakes(new_works))
    ignorable.push_back(
        {.name = "launch", .assign = [](WorkKey& work, const std::string&) { work.own = {}; }});
  return ignorable;
}

WorkKey as_matched(WorkKey work, const std::vector<SweepAxis>& ignorable) {
  for (const SweepAxis& column : ignorable)
    column.assign(work, "");
  return work;
}

RowsByPoint by_point(const RowList& rows, const std::vector<SweepAxis>& ignorable) {
  RowsByPoint points;
  for (const Row* row : rows)
    points[as_matched(row->work(), ignorable)][row->launch].push_back(row);
  return points;
}

// Of the repeats of a launch.
struct Estimate {
  Measured median;  // With the flags of any of them, but noisy only if most are.
  std::optional<Share> noise;
};

// Such a launch may compute something else, so its speed says nothing.
bool any_is_unproven(const RowList& repeats) {
  return std::ranges::any_of(repeats, [](const Row* row) { return row->flags.has(Flag::unproven); });
}

// Nothing if none of the rows is ok, or the launch is unproven.
std::optional<Estimate> estimate_of(const RowList& repeats) {
  std::vector<double> figures;
  std::vector<double> half_widths;
  std::vector<double> lows;
  std::vector<double> highs;
  Flags flags;
  std::size_t noisy = 0;
  for (const Row* row : repeats) {
    if (!row->bandwidth)
      continue;
    figures.push_back(row->bandwidth->value);
    flags.add(row->flags);
    noisy += row->flags.has(Flag::noisy) ? 1U : 0U;
    if (row->interval)
      half_widths.push_back((row->interval->high - row->interval->low) / *row->bandwidth / 2);
    if (row->interval && row->interval->low <= *row->bandwidth && *row->bandwidth <= row->interval->high) {
      lows.push_back(row->interval->low.value);
      highs.push_back(row->interval->high.value);
    }
  }
  if (figures.empty() || any_is_unproven(repeats))
    return std::nullopt;
  flags.set(Flag::noisy, noisy * 2 > figures.size());
  Estimate estimate{{repeats.front()->launch, Gbps{stats::median(figures)}, std::nullopt, flags},
                    std::nullopt};
  if (lows.size() == figures.size())
    estimate.median.interval = {Gbps{stats::median(lows)}, Gbps{stats::median(highs)}};
  if (!half_widths.empty())
    estimate.noise = Share{stats::median(half_widths)};
  // The whole range, not half: a further run falls outside the range of a few quite often.
  if (const auto [least, most] = std::ranges::minmax(figures); figures.size() > 1)
    estimate.noise =
        std::max(estimate.noise.value_or(Share{}), Share{(most - least) / estimate.median.bandwidth.value});
  return estimate;
}

void add_pair(MatchedSeries& series, const Estimate& before, const Estimate& after) {
  const Measured& base = series.base.emplace_back(before.median);
  const Measured& now = series.now.emplace_back(after.median);
  PointPair& pair = series.points.emplace_back(PointPair{.launch = now.launch,
                                                         .base = base.bandwidth,
                                                         .now = now.bandwidth,
                                                         .winner = now.flags.has(Flag::fastest)});
  if (before.noise || after.noise)
    pair.noise = Share{std::hypot(before.noise.value_or(Share{}).value, after.noise.value_or(Share{}).value)};
  if (base.interval && now.interval)
    pair.change_of_ends = Share{std::max(std::abs(now.interval->low / base.interval->low - 1),
                                         std::abs(now.interval->high / base.interval->high - 1))};
}

void add_replaced(const RowList& base_rows, const RowList& new_rows, const std::vector<SweepAxis>& ignorable,
                  Matching& matching) {
  struct Job {
    std::set<WorkKey> works;
    RowList rows;
    bool searched = false;
  };
  const auto jobs_in = [&](const RowList& rows) {
    std::map<WorkKey, Job> jobs;
    for (const Row* row : rows) {
      const WorkKey work = as_matched(row->work(), ignorable);
      Job& job = jobs[kernel_and_type(work)];
      job.works.insert(work);
      job.rows.push_back(row);
      job.searched |= is_winner(row->flags);
    }
    return jobs;
  };
  auto new_jobs = jobs_in(new_rows);
  for (const auto& [job, before] : jobs_in(base_rows)) {
    const Job& after = new_jobs[job];
    if (std::ranges::includes(before.works, after.works))
      continue;
    const std::vector<Series> earlier = group_series(before.rows, default_threshold);
    const std::vector<Series> later = group_series(after.rows, default_threshold);
    const auto best = [](SeriesSpan series) {
      return fastest_of(list_of(series)).value_or(Pick{}).point.bandwidth;
    };
    if (best(earlier) == Gbps{})
      continue;
    const Share change{best(later) / best(earlier) - 1};
    const auto rises =
        set_of(those_of(list_of(earlier), [](const Series& one) { return one.found.is_only_a_rise(); }),
               [](const Series* one) { return without_array(one->work); });
    // Of a scan, some sizes may differ.
    std::set<WorkKey> unmatched = set_of(before.works, without_array);
    for (const WorkKey& work : after.works)
      if (before.works.contains(work))
        unmatched.erase(without_array(work));
    for (const WorkKey& variant : unmatched)
      matching.replaced.push_back(
          {variant, change, before.searched || after.searched || rises.contains(variant)});
  }
}

void match_device(const RowList& base_rows, const RowList& new_rows, Matching& matching) {
  const DeviceKey& source = new_rows.front()->source();
  const bool same_model = !base_rows.empty() && base_rows.front()->source().device == source.device;
  const auto ignorable = ignorable_columns(base_rows, new_rows);
  add_replaced(base_rows, new_rows, ignorable, matching);
  const std::string& driver = new_rows.back()->series->origin->driver;
  for (const Row* row : base_rows)
    if (const std::string& before = row->series->origin->driver;
        same_model && !before.empty() && !driver.empty() && before != driver)
      matching.changed_drivers.emplace(before, driver);
  if (!base_rows.empty() && !same_model && !base_rows.front()->series->origin->driver.empty())
    matching.changed_models.emplace(base_rows.front()->source().device, source.device);
  for (const Row* row : new_rows)
    matching.throttled += row->flags.has(Flag::throttled) ? 1U : 0U;
  RowsByPoint base = by_point(base_rows, ignorable);
  for (const auto& [work, launches] : by_point(new_rows, ignorable)) {
    const SeriesFacts& facts = *launches.begin()->second.front()->series;
    MatchedSeries series{source, facts.work, facts.per_wait};
    auto& unmatched = base[work];
    for (const auto& [launch, rows] : launches) {
      const auto partner = unmatched.extract(launch);
      const auto before = partner ? estimate_of(partner.mapped()) : std::nullopt;
      const auto after = estimate_of(rows);
      const auto broken = std::ranges::find_if(
          rows, [](const Row* row) { return row->status == Status::wrong || row->status == Status::failed; });
      if (broken != rows.end() || (before && !after && !any_is_unproven(rows)))
        matching.lost.push_back(
            {broken != rows.end() ? **broken : *rows.back(), before.has_value(), same_model});
      if (before && !after && broken == rows.end() && any_is_unproven(rows))
        ++matching.only_in_base;
      if (before && after)
        add_pair(series, *before, *after);
      else if (after)
        ++matching.only_in_new;
    }
    if (!series.points.empty())
      matching.series.push_back(std::move(series));
  }
  for (const auto& work : base)
    for (const auto& point : work.second)
      matching.only_in_base += estimate_of(point.second) ? 1U : 0U;
}

// Of one file: the device itself, else all of `model`.
void add_baseline_rows(const std::map<DeviceKey, RowList>& file, const DeviceKey& source,
                       const std::string& model, RowList& rows) {
  if (file.contains(source))
    return append_to(rows, file.at(source));
  for (const auto& [key, its_rows] : file)
    if (key.device == model)
      append_to(rows, its_rows);
}

NoCommonPoint why_nothing_matches(const RowList& base, const RowList& now) {
  const auto is_ok = [](const Row* row) { return row->bandwidth && !row->flags.has(Flag::unproven); };
  if (std::ranges::none_of(now, is_ok))
    return {NoCommonPoint::Cause::new_has_no_figure};
  if (base.empty())
    return {NoCommonPoint::Cause::no_such_model};
  if (std::ranges::none_of(base, is_ok))
    return {NoCommonPoint::Cause::baseline_has_no_figure};
  const std::set<WorkKey> base_works = set_of(base, &Row::work);
  const std::set<WorkKey> new_works = set_of(now, &Row::work);
  const auto ignorable = ignorable_columns(base, now);
  const auto kernels_in = [&](const std::set<WorkKey>& works) {
    return set_of(works, [&](const WorkKey& work) { return kernel_of(as_matched(work, ignorable)); });
  };
  std::set<WorkKey> kernels = kernels_in(base_works);
  std::set<WorkKey> in_both = kernels_in(new_works);
  kernels.merge(in_both);
  if (in_both.empty() && has_namesakes(kernels))
    return {NoCommonPoint::Cause::namesakes};
  NoCommonPoint mismatch{NoCommonPoint::Cause::other_points};
  for (const SweepAxis& column : sweep_axes()) {
    const auto before = set_of(base_works, column.text);
    const auto after = set_of(new_works, column.text);
    if (std::ranges::count(ignorable, column.name, &SweepAxis::name) == 0 &&
        std::ranges::none_of(before, [&](const std::string& value) { return after.contains(value); }))
      mismatch.columns.push_back({column.name, before, after});
  }
  return mismatch;
}

}  // namespace

Matching match_points(std::span<const std::vector<Row>> baselines, std::span<const Row> now) {
  std::vector<std::map<DeviceKey, RowList>> files;
  std::set<std::string> base_models;
  std::map<DeviceKey, std::size_t> unmatched;  // The rows of baselines' devices that no new one has met.
  bool one_device_a_file = true;
  for (const auto& rows : baselines) {
    one_device_a_file &= files.emplace_back(grouped_by(list_of(rows), &Row::source)).size() <= 1;
    for (const auto& [source, its_rows] : files.back()) {
      base_models.insert(source.device);
      unmatched[source] = its_rows.size();
    }
  }
  const auto devices = grouped_by(list_of(now), &Row::source);
  const bool across_models = std::ranges::none_of(
      devices, [&](const auto& device) { return base_models.contains(device.first.device); });

  Matching matching;
  for (const auto& [source, rows] : devices) {
    RowList base;
    for (const auto& file : files) {
      // Files with no device column are each named after themselves, and are still runs of one thing.
      const bool take_any = across_models && (base_models.size() == 1 || one_device_a_file) && !file.empty();
      add_baseline_rows(file, source, take_any ? file.begin()->first.device : source.device, base);
    }
    for (const Row* row : base)
      unmatched.erase(row->source());
    match_device(base, rows, matching);
    if (!matching.mismatch && matching.series.empty())
      matching.mismatch = why_nothing_matches(base, rows);
  }
  for (const auto& device : unmatched)
    matching.only_in_base += device.second;
  if (!matching.series.empty() || !matching.lost.empty())
    matching.mismatch.reset();
  return matching;
}

}  // namespace clsweep
