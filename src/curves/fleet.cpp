#include "curves/fleet.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "base/statistics.hpp"

namespace clsweep {
namespace {

// Leaner launches measure latency, which differs between healthy cards of one model.
constexpr double saturated_share_of_best = 0.80;

// The bandwidths of one launch, with the index of the member that measured each.
using Readings = std::vector<std::pair<Gbps, std::size_t>>;
using ReadingsByLaunch = std::map<Launch, Readings>;

// Of an even number the upper one, so that of two devices the slower is held against the faster.
std::optional<Gbps> typical_reading(Readings& readings) {
  const auto other = [&](const auto& reading) { return reading.second != readings.front().second; };
  if (std::ranges::none_of(readings, other))
    return std::nullopt;
  const auto middle = readings.begin() + std::ssize(readings) / 2;
  std::ranges::nth_element(readings, middle);
  return middle->first;
}

void rank_on_work(const WorkKey& work, ReadingsByLaunch& launches, std::vector<Member>& members) {
  std::vector<std::pair<Gbps, const Readings*>> shared;
  Gbps best;
  for (auto& [launch, readings] : launches) {
    if (const auto typical = typical_reading(readings)) {
      shared.emplace_back(*typical, &readings);
      best = std::max(best, *typical);
    }
  }
  struct Results {
    std::vector<double> ratios;
    Gbps best;
  };
  std::map<std::size_t, Results> by_member;
  for (const auto& [typical, readings] : shared) {
    if (typical < best * saturated_share_of_best)
      continue;
    for (const auto& [bandwidth, member] : *readings) {
      Results& results = by_member[member];
      results.ratios.push_back(bandwidth / typical);
      results.best = std::max(results.best, bandwidth);
    }
  }
  for (const auto& [member, results] : by_member) {
    const Share share{stats::median(results.ratios)};
    auto& standing = members[member].standing;
    if (!standing || share < standing->of_median)
      standing = Standing{work, share, results.best};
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

Model survey_model(const std::string& model_name, const std::map<DeviceKey, MemberRows>& devices,
                   Share tolerance) {
  Model model{.name = model_name};
  std::map<WorkKey, ReadingsByLaunch> readings;
  for (const auto& [source, device] : devices) {
    Member member{.source = source};
    for (const Row* row : device.rows) {
      member.peak = std::max(member.peak, row->bandwidth);
      member.wrong_points += row->status == Status::wrong ? 1 : 0;
      member.failed_points += row->status == Status::failed ? 1 : 0;
      if (row->bandwidth && devices.size() > 1)
        readings[row->work()][row->launch].emplace_back(*row->bandwidth, model.members.size());
    }
    if (member.wrong_points > 0)
      member.problems.push_back(Problem::wrong);
    if (member.failed_points > 0 || (!member.peak && member.wrong_points == 0 && !device.unfinished))
      member.problems.push_back(Problem::failed);
    if (device.unfinished)
      member.problems.push_back(Problem::unfinished);
    model.members.push_back(std::move(member));
  }
  for (auto& [work, launches] : readings)
    rank_on_work(work, launches, model.members);
  for (Member& member : model.members)
    if (member.standing && member.standing->of_median < Share{1} - tolerance)
      member.problems.insert(member.problems.begin(), Problem::slow);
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

std::vector<Member> troubled_members(const Fleet& fleet) {
  std::vector<Member> troubled;
  for (const Model& model : fleet.models)
    std::ranges::copy_if(model.members, std::back_inserter(troubled),
                         [](const Member& member) { return !member.problems.empty(); });
  return troubled;
}

}  // namespace clsweep
