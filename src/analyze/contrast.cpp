#include "analyze/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analyze/saturation.hpp"

namespace clsweep::analyze {
namespace {

constexpr double level_within = 1.03;
constexpr std::size_t enough_shared_counts = 5;
constexpr std::size_t most_devices_in_all_pairs = 4;

using CountCurve = std::map<std::uint64_t, Gbps>;

CountCurve count_curve(const Series& series, Footing footing) {
  CountCurve curve;
  const bool by_groups = footing == Footing::workgroups;
  for (const Measured& point : by_groups ? best_by_groups(series) : best_by_work_items(series))
    curve[by_groups ? point.launch.groups.value().value : point.launch.work_items.value] = point.bandwidth;
  return curve;
}

// On a straight line between its neighbours, which is exact below saturation and above it.
std::optional<Gbps> bandwidth_at(const CountCurve& curve, std::uint64_t count) {
  const auto above = curve.lower_bound(count);
  if (above != curve.end() && above->first == count)
    return above->second;
  if (above == curve.end() || above == curve.begin())
    return std::nullopt;
  const auto below = std::prev(above);
  const double part =
      static_cast<double>(count - below->first) / static_cast<double>(above->first - below->first);
  return Gbps{std::lerp(below->second.value, above->second.value, part)};
}

std::vector<Crossing> crossings_of(const std::vector<Stretch>& stretches) {
  std::vector<Crossing> crossings;
  const Stretch* led = nullptr;
  for (const Stretch& stretch : stretches) {
    if (stretch.leader == Leader::neither)
      continue;
    if (led != nullptr && led->leader != stretch.leader)
      crossings.push_back({led->to, stretch.from, stretch.leader});
    led = &stretch;
  }
  return crossings;
}

Race race_of(const Series& first, const Series& second, Footing footing) {
  const CountCurve one = count_curve(first, footing);
  const CountCurve other = count_curve(second, footing);
  std::set<std::uint64_t> shared;
  std::set<std::uint64_t> all;
  for (const CountCurve* curve : {&one, &other})
    for (const auto& point : *curve)
      if (!all.insert(point.first).second)
        shared.insert(point.first);
  Race race{.footing = footing, .interpolated = shared.size() < std::min(enough_shared_counts, all.size())};
  for (const std::uint64_t count : race.interpolated ? all : shared) {
    const auto of_first = bandwidth_at(one, count);
    const auto of_second = bandwidth_at(other, count);
    if (!of_first || !of_second)
      continue;
    const double ratio = std::max(*of_first / *of_second, *of_second / *of_first);
    const Leader faster = *of_first > *of_second ? Leader::first : Leader::second;
    const Leader leader = ratio <= level_within ? Leader::neither : faster;
    if (race.stretches.empty() || race.stretches.back().leader != leader)
      race.stretches.push_back({count, count, leader, ratio});
    race.stretches.back().to = count;
    race.stretches.back().most = std::max(race.stretches.back().most, ratio);
  }
  race.crossings = crossings_of(race.stretches);
  return race;
}

void add_duel(const Series& first, const Series& second, std::vector<Duel>& duels) {
  Duel duel{&first, &second, {}};
  for (const Footing footing : {Footing::workgroups, Footing::work_items})
    if (Race race = race_of(first, second, footing); !race.stretches.empty())
      duel.races.push_back(std::move(race));
  if (!duel.races.empty())
    duels.push_back(std::move(duel));
}

}  // namespace

std::vector<Duel> duels_of(std::span<const Series> series) {
  const auto merit = [](const Series* one) { return std::pair{one->work.array, peak_of(*one).bandwidth}; };
  std::map<WorkKey, std::vector<const Series*>> rivals;
  for (const Series& one : series) {
    const WorkKey& work = one.work;
    auto& field = rivals[{.kernel = work.kernel,
                          .type = work.type,
                          .width = work.width,
                          .unroll = work.unroll,
                          .hints = work.hints}];
    if (field.empty() || field.back()->source != one.source)
      field.push_back(&one);
    else if (merit(&one) > merit(field.back()))
      field.back() = &one;
  }
  std::vector<Duel> duels;
  for (const auto& [work, field] : rivals) {
    const Series* fastest =
        std::ranges::max(field, {}, [](const Series* one) { return peak_of(*one).bandwidth; });
    for (std::size_t i = 0; i < field.size(); ++i) {
      if (field.size() <= most_devices_in_all_pairs) {
        for (std::size_t j = i + 1; j < field.size(); ++j)
          add_duel(*field[i], *field[j], duels);
      } else if (field[i] != fastest) {
        add_duel(*fastest, *field[i], duels);
      }
    }
  }
  return duels;
}

}  // namespace clsweep::analyze
