#include "analysis/fleet/fleet.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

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

// Adds to `unclear` the members that are slow by no more than their smaller arrays could explain.
void rank_on_work(ReadingsByLaunch& launches, Share tolerance, std::vector<Member>& members,
                  std::set<std::size_t>& unclear) {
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
    auto& standing = members[member].standing;
    if (tally.on_smaller_arrays * 2 > tally.ratios.size() && share < Share{1} - tolerance &&
        share >= Share{1} - tolerance * tolerances_for_a_smaller_array)
      unclear.insert(member);
    else if (!standing || share < standing->of_median)
      standing = Standing{*tally.best.work, share, tally.best.bandwidth};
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

struct MemberRows {
  std::vector<const Row*> rows;
  bool unfinished = false;
};

Member member_from(const DeviceKey& source, const MemberRows& device) {
  Member member{.source = source};
  std::size_t throttled = 0;
  for (const Row* row : device.rows) {
    member.peak = std::max(member.peak, row->bandwidth);
    if (row->bandwidth && row->series->pin && !is_not_memory(row->flags))
      member.share_of_pin =
          std::max(member.share_of_pin, std::optional{Share{*row->bandwidth / *row->series->pin}});
    member.wrong_points += row->status == Status::wrong ? 1 : 0;
    member.failed_points += row->status == Status::failed ? 1 : 0;
    throttled += row->flags.has(Flag::throttled) ? 1U : 0U;
  }
  member.throttled = throttled * 2 > device.rows.size();
  if (!device.rows.empty())
    member.driver = device.rows.back()->series->origin->driver;
  if (member.wrong_points > 0)
    member.problems.push_back(Problem::wrong);
  if (member.failed_points > 0 || (!member.peak && member.wrong_points == 0 && !device.unfinished))
    member.problems.push_back(Problem::failed);
  if (device.unfinished)
    member.problems.push_back(Problem::unfinished);
  return member;
}

Model survey_model(const std::string& model_name, const std::map<DeviceKey, MemberRows>& devices,
                   Share tolerance) {
  Model model{.name = model_name};
  std::map<WorkKey, ReadingsByLaunch> readings;
  for (const auto& [source, device] : devices) {
    // Beyond the caches the array's size hardly matters, and a default one shrinks to fit the free memory.
    for (const Row* row : device.rows)
      if (row->bandwidth && devices.size() > 1)
        add_reading(
            readings[row->flags.has(Flag::cached) ? row->work() : without_array(row->work())][row->launch],
            {*row->bandwidth, model.members.size(), &row->work()});
    model.members.push_back(member_from(source, device));
  }
  std::set<std::size_t> unclear;
  for (auto& [work, launches] : readings)
    rank_on_work(launches, tolerance, model.members, unclear);
  std::vector<double> shares;
  std::map<std::string, std::size_t> drivers;
  for (std::size_t i = 0; i < model.members.size(); ++i) {
    Member& member = model.members[i];
    const bool slow = member.standing && member.standing->of_median < Share{1} - tolerance;
    if (slow)
      member.problems.insert(member.problems.begin(), Problem::slow);
    if (devices.size() == 1)
      member.judgement = Judgement::alone_of_its_model;
    else if (slow || (member.standing && !unclear.contains(i)))
      member.judgement = Judgement::judged;
    if (member.share_of_pin)
      shares.push_back(member.share_of_pin->value);
    if (++drivers[member.driver] > drivers[model.usual_driver])
      model.usual_driver = member.driver;
  }
  if (!shares.empty())
    model.share_of_pin = Share{stats::median(shares)};
  model.spread = spread_of(model.members);
  return model;
}

}  // namespace

Fleet survey_fleet(std::span<const Row> rows, std::span<const DeviceKey> unfinished, Share tolerance) {
  std::map<std::string, std::map<DeviceKey, MemberRows>> by_model;
  for (const Row& row : rows)
    by_model[row.source().device][row.source()].rows.push_back(&row);
  for (const DeviceKey& source : unfinished)
    by_model[source.device][source].unfinished = true;
  Fleet fleet{.tolerance = tolerance};
  for (const auto& [model_name, devices] : by_model)
    fleet.models.push_back(survey_model(model_name, devices, tolerance));
  return fleet;
}

std::size_t count_of(const Fleet& fleet, Judgement judgement) {
  std::size_t count = 0;
  for (const Model& model : fleet.models)
    count += static_cast<std::size_t>(std::ranges::count(model.members, judgement, &Member::judgement));
  return count;
}

std::vector<Member> troubled_members(const Fleet& fleet) {
  std::vector<Member> troubled;
  for (const Model& model : fleet.models)
    std::ranges::copy_if(model.members, std::back_inserter(troubled),
                         [](const Member& member) { return !member.problems.empty(); });
  return troubled;
}

}  // namespace clsweep
