#include "curves/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "point/saturation.hpp"

namespace clsweep {
namespace {

constexpr Share least_lead{0.03};
constexpr std::size_t enough_shared_counts = 5;
constexpr std::size_t most_devices_in_all_pairs = 4;

using CountCurve = std::map<std::uint64_t, Gbps>;

CountCurve count_curve(const Series& series, LaunchCount launch_count) {
  CountCurve curve;
  const bool by_groups = launch_count == LaunchCount::workgroups;
  for (const Measured& point : by_groups ? best_by_groups(series.points) : best_by_work_items(series.points))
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

Contrast contrast_of(const Series& first, const Series& second, LaunchCount launch_count) {
  const CountCurve one = count_curve(first, launch_count);
  const CountCurve other = count_curve(second, launch_count);
  std::set<std::uint64_t> shared;
  std::set<std::uint64_t> all;
  for (const CountCurve* curve : {&one, &other})
    for (const auto& point : *curve)
      if (!all.insert(point.first).second)
        shared.insert(point.first);
  Contrast contrast{
      .launch_count = launch_count,
      .level_within = std::max(least_lead, Share{std::expm1(1.5 * std::hypot(first.found.noise.margin(),
                                                                             second.found.noise.margin()))}),
      .interpolated = shared.size() < std::min(enough_shared_counts, all.size())};
  for (const std::uint64_t count : contrast.interpolated ? all : shared) {
    const auto of_first = bandwidth_at(one, count);
    const auto of_second = bandwidth_at(other, count);
    if (!of_first || !of_second)
      continue;
    const double ratio = std::max(*of_first / *of_second, *of_second / *of_first);
    const Leader faster = *of_first > *of_second ? Leader::first : Leader::second;
    const Leader leader = ratio <= 1 + contrast.level_within.value ? Leader::neither : faster;
    if (contrast.stretches.empty() || contrast.stretches.back().leader != leader)
      contrast.stretches.push_back({count, count, leader, ratio});
    contrast.stretches.back().to = count;
    contrast.stretches.back().most = std::max(contrast.stretches.back().most, ratio);
  }
  contrast.crossings = crossings_of(contrast.stretches);
  return contrast;
}

void add_pair(const Series& first, const Series& second, std::vector<DevicePair>& pairs) {
  DevicePair pair{&first, &second, {}};
  for (const LaunchCount launch_count : {LaunchCount::workgroups, LaunchCount::work_items})
    if (Contrast contrast = contrast_of(first, second, launch_count); !contrast.stretches.empty())
      pair.contrasts.push_back(std::move(contrast));
  if (!pair.contrasts.empty())
    pairs.push_back(std::move(pair));
}

}  // namespace

std::vector<DevicePair> device_pairs(SeriesSpan series) {
  const auto merit = [](const Series* one) { return std::pair{one->work.array, one->found.peak.bandwidth}; };
  std::map<WorkKey, std::vector<const Series*>> rivals;
  for (const Series& one : series) {
    WorkKey work = without_array(one.work);
    work.layout = work.method = "";
    auto& field = rivals[work];
    if (field.empty() || field.back()->source != one.source)
      field.push_back(&one);
    else if (merit(&one) > merit(field.back()))
      field.back() = &one;
  }
  std::vector<DevicePair> pairs;
  for (const auto& [work, field] : rivals) {
    const Series* fastest =
        std::ranges::max(field, {}, [](const Series* one) { return one->found.peak.bandwidth; });
    for (std::size_t i = 0; i < field.size(); ++i) {
      if (field.size() <= most_devices_in_all_pairs) {
        for (std::size_t j = i + 1; j < field.size(); ++j)
          add_pair(*field[i], *field[j], pairs);
      } else if (field[i] != fastest) {
        add_pair(*fastest, *field[i], pairs);
      }
    }
  }
  return pairs;
}

}  // namespace clsweep
