#include "analysis/compare/matching.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/statistics.hpp"
#include "point/axes.hpp"

namespace clsweep {
namespace {

using RowsByPoint = std::map<WorkKey, std::map<Launch, RowList>>;

std::set<WorkKey> works_in(const RowList& rows) {
  std::set<WorkKey> works;
  for (const Row* row : rows)
    works.insert(row->work());
  return works;
}

std::set<std::string> values_in(const std::set<WorkKey>& works, const SweepAxis& column) {
  std::set<std::string> values;
  for (const WorkKey& work : works)
    values.insert(column.text(work));
  return values;
}

// A column that one side lacks is left out of the match, as long as it has one value on the other side. Empty
// hints are a value, and calls match nothing else.
std::vector<SweepAxis> ignorable_columns(const RowList& base, const RowList& now) {
  const std::set<WorkKey> base_works = works_in(base);
  const std::set<WorkKey> new_works = works_in(now);
  const auto has_calls = [](const std::set<WorkKey>& works) {
    return std::ranges::any_of(works, [](const WorkKey& work) { return !call_method(work).empty(); });
  };
  std::vector<SweepAxis> ignorable;
  for (const SweepAxis& column : sweep_axes()) {
    const auto before = values_in(base_works, column);
    const auto after = values_in(new_works, column);
    const bool by_calls = column.name == "method" && (has_calls(base_works) || has_calls(new_works));
    if (column.name != "hints" && !by_calls && before.size() == 1 && after.size() == 1 &&
        (before.contains("") || after.contains("")))
      ignorable.push_back(column);
  }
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

struct Estimate {
  Gbps median;
  std::optional<Share> noise;
  bool winner;
  std::optional<Interval> interval;
};

// Nothing if none of the rows is ok.
std::optional<Estimate> estimate_of(const RowList& repeats) {
  std::vector<double> figures;
  std::vector<double> half_widths;
  std::vector<double> lows;
  std::vector<double> highs;
  bool winner = false;
  for (const Row* row : repeats) {
    if (!row->bandwidth)
      continue;
    figures.push_back(row->bandwidth->value);
    winner |= row->flags.has(Flag::fastest);
    if (row->interval)
      half_widths.push_back((row->interval->high - row->interval->low) / *row->bandwidth / 2);
    if (row->interval && row->interval->low <= *row->bandwidth && *row->bandwidth <= row->interval->high) {
      lows.push_back(row->interval->low.value);
      highs.push_back(row->interval->high.value);
    }
  }
  if (figures.empty())
    return std::nullopt;
  Estimate estimate{Gbps{stats::median(figures)}, std::nullopt, winner, std::nullopt};
  if (lows.size() == figures.size())
    estimate.interval = {Gbps{stats::median(lows)}, Gbps{stats::median(highs)}};
  if (!half_widths.empty())
    estimate.noise = Share{stats::median(half_widths)};
  // The whole range, not half: a further run falls outside the range of a few quite often.
  if (const auto [least, most] = std::ranges::minmax(figures); figures.size() > 1)
    estimate.noise =
        std::max(estimate.noise.value_or(Share{}), Share{(most - least) / estimate.median.value});
  return estimate;
}

PointPair pair_of(const Launch& launch, const Estimate& base, const Estimate& now) {
  PointPair pair{.launch = launch, .base = base.median, .now = now.median, .winner = now.winner};
  if (base.noise || now.noise)
    pair.noise = Share{std::hypot(base.noise.value_or(Share{}).value, now.noise.value_or(Share{}).value)};
  if (base.interval && now.interval)
    pair.change_of_ends = Share{std::max(std::abs(now.interval->low / base.interval->low - 1),
                                         std::abs(now.interval->high / base.interval->high - 1))};
  return pair;
}

void add_replaced(const RowList& base_rows, const RowList& new_rows, const std::vector<SweepAxis>& ignorable,
                  Matching& matching) {
  struct Job {
    std::set<WorkKey> works;
    Gbps best;
    bool searched = false;
  };
  const auto jobs_in = [&](const RowList& rows) {
    std::map<WorkKey, Job> jobs;
    for (const Row* row : rows) {
      const WorkKey work = as_matched(row->work(), ignorable);
      Job& job = jobs[{.kernel = work.kernel, .type = work.type}];
      job.works.insert(work);
      job.best = std::max(job.best, row->bandwidth.value_or(Gbps{}));
      job.searched |= is_winner(row->flags);
    }
    return jobs;
  };
  auto new_jobs = jobs_in(new_rows);
  for (const auto& [job, before] : jobs_in(base_rows)) {
    const Job& after = new_jobs[job];
    if (before.best == Gbps{} || std::ranges::includes(before.works, after.works))
      continue;
    // Of a scan, some sizes may differ.
    std::set<WorkKey> unmatched;
    std::ranges::transform(before.works, std::inserter(unmatched, unmatched.end()), without_array);
    for (const WorkKey& work : after.works)
      if (before.works.contains(work))
        unmatched.erase(without_array(work));
    for (const WorkKey& variant : unmatched)
      matching.replaced.push_back(
          {variant, Share{after.best / before.best - 1}, before.searched || after.searched});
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
      const auto wrong = std::ranges::find(rows, Status::wrong, &Row::status);
      if (wrong != rows.end() || (before && !after))
        matching.lost.push_back(
            {wrong != rows.end() ? **wrong : *rows.back(), before.has_value(), same_model});
      if (before && after)
        series.points.push_back(pair_of(launch, *before, *after));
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
  if (const auto itself = file.find(source); itself != file.end()) {
    rows.insert(rows.end(), itself->second.begin(), itself->second.end());
    return;
  }
  for (const auto& [key, its_rows] : file)
    if (key.device == model)
      rows.insert(rows.end(), its_rows.begin(), its_rows.end());
}

std::string few_values(const std::set<std::string>& values) {
  constexpr std::size_t most = 4;
  std::vector<std::string> shown;
  for (auto value = values.begin(); value != values.end() && shown.size() < most; ++value)
    shown.push_back(value->empty() ? "empty" : printable(*value));
  return join(shown, ", ") + (values.size() > most ? ", ..." : "");
}

std::string why_nothing_matches(const RowList& base, const RowList& now) {
  const auto is_ok = [](const Row* row) { return row->bandwidth.has_value(); };
  if (std::ranges::none_of(now, is_ok))
    return "the new file has no ok row; 'clsweep analyze' gives the reasons";
  if (base.empty())
    return "the baseline holds several models, and none of the new file's; give a baseline of one device";
  if (std::ranges::none_of(base, is_ok))
    return "the baseline has no ok row; 'clsweep analyze' gives the reasons";
  const std::set<WorkKey> base_works = works_in(base);
  const std::set<WorkKey> new_works = works_in(now);
  const auto ignorable = ignorable_columns(base, now);
  std::vector<std::string> causes;
  for (const SweepAxis& column : sweep_axes()) {
    const auto before = values_in(base_works, column);
    const auto after = values_in(new_works, column);
    if (std::ranges::count(ignorable, column.name, &SweepAxis::name) == 0 &&
        std::ranges::none_of(before, [&](const std::string& value) { return after.contains(value); }))
      causes.push_back(fmt::format("{} is {} in the baseline and {} in the new file", column.name,
                                   few_values(before), few_values(after)));
  }
  return fmt::format(
      "{}; sweep both with the same options",
      causes.empty() ? "their workgroup counts, group sizes or variants differ" : join(causes, "; "));
}

std::map<DeviceKey, RowList> rows_by_device(std::span<const Row> rows) {
  std::map<DeviceKey, RowList> devices;
  for (const Row& row : rows)
    devices[row.source()].push_back(&row);
  return devices;
}

}  // namespace

Matching match_points(std::span<const std::vector<Row>> baselines, std::span<const Row> now) {
  std::vector<std::map<DeviceKey, RowList>> files;
  std::set<std::string> base_models;
  std::map<DeviceKey, std::size_t>
      unmatched;  // The baselines' devices that no new one has met, with their rows.
  bool one_device_a_file = true;
  for (const auto& rows : baselines) {
    one_device_a_file &= files.emplace_back(rows_by_device(rows)).size() <= 1;
    for (const auto& [source, its_rows] : files.back()) {
      base_models.insert(source.device);
      unmatched[source] = its_rows.size();
    }
  }
  const auto devices = rows_by_device(now);
  const bool across_models = std::ranges::none_of(
      devices, [&](const auto& device) { return base_models.contains(device.first.device); });

  Matching matching;
  std::string cause;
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
    if (cause.empty() && matching.series.empty())
      cause = why_nothing_matches(base, rows);
  }
  for (const auto& device : unmatched)
    matching.only_in_base += device.second;
  if (matching.series.empty() && matching.lost.empty())
    throw InputError("the files have no point in common: " + cause);
  return matching;
}

}  // namespace clsweep
