#include "analysis/fleet/fleet.hpp"

#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "analysis/curve/best.hpp"
#include "analysis/findings/cautions.hpp"
#include "base/statistics.hpp"

namespace clsweep {
namespace {

// Leaner launches measure latency, which differs between healthy cards of one model.
constexpr double saturated_share_of_best = 0.80;

// A smaller array is a little slower, by the start and end of each launch. Up to this many tolerances, a loss
// on one may be only that.
constexpr double tolerances_for_a_smaller_array = 3;

// One member's figure for one launch.
struct Reading {
  Gbps bandwidth;
  std::size_t member;
  const WorkKey* work;
};
using Readings = std::vector<Reading>;
using ReadingsByLaunch = std::map<Launch, Readings>;

// Each member's rows come together. Of its figures on several arrays, those on the largest count.
void add_reading(Readings& readings, const Reading& reading) {
  const auto is_own = [&] { return !readings.empty() && readings.back().member == reading.member; };
  while (is_own() && readings.back().work->array < reading.work->array)
    readings.pop_back();
  if (!is_own() || readings.back().work->array == reading.work->array)
    readings.push_back(reading);
}

// Of an even number the upper one, so that of two devices the slower is held against the faster.
std::optional<Reading> typical_reading(Readings& readings) {
  if (std::ranges::all_of(readings,
                          [&](const Reading& reading) { return reading.member == readings.front().member; }))
    return std::nullopt;
  const auto middle = readings.begin() + std::ssize(readings) / 2;
  std::ranges::nth_element(readings, middle, {}, &Reading::bandwidth);
  return *middle;
}

// Beyond the caches the array's size hardly matters, and a default one shrinks to fit the free memory.
WorkKey comparable_work(const Row& row) {
  return row.flags.has(Flag::cached) ? row.work() : without_array(row.work());
}

// A member while its model is surveyed. The sets hold comparable work.
struct Surveyed {
  Member member;
  RowList rows;
  bool unfinished = false;
  std::vector<Series> series;
  std::set<WorkKey> tried;     // Of a search only the kernel and type, since no two try the same variants.
  std::set<WorkKey> measured;  // Of that, what gave a figure.
  std::set<WorkKey> judged;
};

// A member that is slow by no more than its smaller arrays could explain stays unjudged.
void rank_on_work(const WorkKey& work, ReadingsByLaunch& launches, Share tolerance,
                  std::vector<Surveyed>& devices) {
  std::vector<std::pair<Reading, const Readings*>> shared;
  Gbps best;
  for (auto& [launch, readings] : launches) {
    if (const auto typical = typical_reading(readings)) {
      shared.emplace_back(*typical, &readings);
      best = std::max(best, typical->bandwidth);
    }
  }
  struct Tally {
    std::vector<double> ratios;
    std::size_t on_smaller_arrays = 0;
    Reading best;
  };
  std::map<std::size_t, Tally> by_member;
  for (const auto& [typical, readings] : shared) {
    if (typical.bandwidth < best * saturated_share_of_best)
      continue;
    for (const Reading& reading : *readings) {
      Tally& tally = by_member[reading.member];
      tally.ratios.push_back(reading.bandwidth / typical.bandwidth);
      tally.on_smaller_arrays += reading.work->array < typical.work->array ? 1U : 0U;
      tally.best = std::ranges::max(tally.best, reading, {}, &Reading::bandwidth);
    }
  }
  for (const auto& [member, tally] : by_member) {
    const Share share{stats::median(tally.ratios)};
    Surveyed& device = devices[member];
    if (tally.on_smaller_arrays * 2 > tally.ratios.size() && share < Share{1} - tolerance &&
        share >= Share{1} - tolerance * tolerances_for_a_smaller_array)
      continue;
    device.judged.insert(work);
    if (auto& worst = device.member.worst; !worst || share < worst->of_median) {
      const Series& series = *std::ranges::lower_bound(device.series, *tally.best.work, {}, &Series::work);
      worst = WorstWork{series.work, share, series.peak()};
    }
  }
}

std::optional<Spread> spread_of(const std::vector<Member>& members) {
  std::vector<double> peaks;
  for (const Member& member : members)
    if (member.peak)
      peaks.push_back(member.peak->value);
  if (peaks.empty())
    return std::nullopt;
  const double median = stats::median(peaks);
  const auto [lowest, highest] = std::ranges::minmax(peaks);
  return Spread{Gbps{lowest}, Gbps{median}, Gbps{highest}, Share{stats::robust_deviation(peaks) / median}};
}

// All that a device's own rows say.
void survey_alone(Surveyed& device) {
  Member& member = device.member;
  device.series = group_series(device.rows, default_threshold);
  const SeriesList plain =
      those_of(list_of(device.series), [](const Series& one) { return !has_pattern(one.work); });
  if (const auto peak = fastest_of(plain))
    member.peak = peak->point.bandwidth;
  if (const auto peak = fastest_of(plain, from_memory))
    member.share_of_pin = peak->pin_share();
  const RowCounts counts = count_rows(device.rows);
  member.wrong_points = counts.by_status[Status::wrong];
  member.failed_points = counts.by_status[Status::failed];
  member.throttled = counts.flagged[Flag::throttled] * 2 > counts.all;
  if (!device.rows.empty())
    member.driver = device.rows.back()->series->origin->driver;
  if (member.wrong_points > 0)
    member.problems.push_back(Problem::wrong);
  if (member.failed_points > 0 || (device.series.empty() && member.wrong_points == 0 && !device.unfinished))
    member.problems.push_back(Problem::failed);
  if (device.unfinished)
    member.problems.push_back(Problem::unfinished);
}

void rank_members(std::vector<Surveyed>& devices, Share tolerance) {
  std::map<WorkKey, ReadingsByLaunch> readings;
  std::set<WorkKey> searched;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    // A deep variant has only lean launches, and its depth may differ between healthy cards.
    const auto rises = set_of(
        those_of(list_of(devices[i].series), [](const Series& one) { return one.found.is_only_a_rise(); }),
        &Series::work);
    for (const Row* row : devices[i].rows) {
      if (row->flags.has(Flag::unproven) || rises.contains(row->work()))
        continue;
      const WorkKey work = comparable_work(*row);
      if (row->bandwidth)
        add_reading(readings[work][row->launch], {*row->bandwidth, i, &row->work()});
      const WorkKey& tried =
          row->series->searched == Searched::no ? work : *searched.insert(kernel_and_type(work)).first;
      devices[i].tried.insert(tried);
      if (row->bandwidth)
        devices[i].measured.insert(tried);
    }
  }
  for (auto& [work, launches] : readings)
    rank_on_work(work, launches, tolerance, devices);
  for (Surveyed& device : devices)
    for (const WorkKey& kernel : set_of(device.judged, kernel_and_type))
      if (searched.contains(kernel))
        device.judged.insert(kernel);
}

// A device owes a judgement on what it tried and another measured, and on what half of the others measured.
// It may leave out variants of a kernel, as long as it was judged on all that it tried of it.
void find_unjudged(std::vector<Surveyed>& devices) {
  std::map<WorkKey, std::size_t> measured_by;
  for (const Surveyed& device : devices)
    for (const WorkKey& work : device.measured)
      ++measured_by[work];
  std::set<WorkKey> usual;
  for (const auto& [work, count] : measured_by)
    if (count * 2 >= devices.size() - 1)
      usual.insert(work);
  for (Surveyed& device : devices) {
    std::set<WorkKey> owed = usual;
    std::set<WorkKey> cleared = set_of(device.judged, kernel_and_type);
    for (const WorkKey& work : device.tried) {
      if (measured_by[work] > device.measured.count(work))
        owed.insert(work);
      else
        owed.erase(work);
      if (!device.judged.contains(work))
        cleared.erase(kernel_and_type(work));
    }
    std::set<WorkKey> unjudged;
    for (const WorkKey& work : owed)
      if (!device.judged.contains(work) && !cleared.contains(kernel_and_type(work)))
        unjudged.insert(without_array(work));
    device.member.unjudged = {unjudged.begin(), unjudged.end()};
  }
}

Model survey_model(const std::string& model_name, std::vector<Surveyed> devices, Share tolerance) {
  constexpr std::size_t fewest_for_a_deviation = 5;
  std::ranges::for_each(devices, survey_alone);
  if (devices.size() > 1) {
    rank_members(devices, tolerance);
    find_unjudged(devices);
  }
  Model model{.name = model_name};
  std::vector<double> shares;
  std::map<std::string, std::size_t> drivers;
  for (Surveyed& device : devices) {
    Member& member = model.members.emplace_back(std::move(device.member));
    if (member.worst && member.worst->of_median < Share{1} - tolerance)
      member.problems.insert(member.problems.begin(), Problem::slow);
    if (devices.size() == 1)
      member.judgement = Judgement::alone_of_its_model;
    else if (member.is_slow() || (member.worst && member.unjudged.empty()))
      member.judgement = Judgement::judged;
    if (member.share_of_pin)
      shares.push_back(member.share_of_pin->value);
    if (++drivers[member.driver] > drivers[model.usual_driver])
      model.usual_driver = member.driver;
  }
  for (Member& member : model.members)
    member.suspect_driver = member.is_slow() && member.driver != model.usual_driver;
  if (!shares.empty())
    model.share_of_pin = Share{stats::median(shares)};
  model.spread = spread_of(model.members);
  if (const auto& spread = model.spread) {
    model.suspect_median = spread->median < spread->highest * (1 - 2 * tolerance.value);
    model.too_scattered = devices.size() >= fewest_for_a_deviation && spread->deviation * 2 > tolerance;
  }
  return model;
}

}  // namespace

Fleet survey_fleet(std::span<const Row> rows, std::span<const DeviceKey> unfinished, Share tolerance) {
  std::map<DeviceKey, RowList> devices = grouped_by(list_of(rows), &Row::source);
  const std::set<DeviceKey> stopped(unfinished.begin(), unfinished.end());
  for (const DeviceKey& source : stopped)
    devices.try_emplace(source);
  std::map<std::string, std::vector<Surveyed>> by_model;
  for (auto& [source, its_rows] : devices)
    by_model[source.device].push_back({{source}, std::move(its_rows), stopped.contains(source)});
  Fleet fleet{.tolerance = tolerance, .devices = devices.size()};
  for (auto& [model_name, surveyed] : by_model)
    for (const Member& member :
         fleet.models.emplace_back(survey_model(model_name, std::move(surveyed), tolerance)).members)
      ++fleet.by_judgement[member.judgement];
  return fleet;
}

std::vector<Member> troubled_members(const Fleet& fleet) {
  std::vector<Member> troubled;
  for (const Model& model : fleet.models)
    std::ranges::copy_if(model.members, std::back_inserter(troubled),
                         [](const Member& member) { return !member.problems.empty(); });
  return troubled;
}

}  // namespace clsweep
