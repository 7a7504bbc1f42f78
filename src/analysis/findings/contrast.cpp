#include "analysis/findings/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include "analysis/curve/saturation.hpp"

namespace clsweep {
namespace {

constexpr Share least_lead{0.03};
// A lean launch runs up to 10% faster in some parts of memory than in others, so at one count between ties
// that is no lead.
constexpr Share least_lone_lead{0.12};
constexpr std::size_t enough_shared_counts = 5;
constexpr std::size_t most_devices_in_all_pairs = 4;

using CountCurve = std::map<std::uint64_t, Gbps>;

// Only curves under one key are compared.
using CountCurves = std::map<std::optional<GroupSize>, CountCurve>;

CountCurves count_curves(const Series& series, LaunchCount launch_count) {
  CountCurves curves;
  if (launch_count == LaunchCount::work_items) {
    for (const Measured& point : envelope_of(series, launch_count))
      if (!is_not_memory(point.flags) || is_not_memory(series.found.peak.flags))
        curves[std::nullopt][point.launch.work_items.value] = point.bandwidth;
    return curves;
  }
  for (const auto& [size, points] : points_by_size(series.points))
    for (const Measured& point : points)
      if (point.launch.groups)
        curves[size][point.launch.groups->value] = point.bandwidth;
  return curves;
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

std::vector<Stretch> without_lone_leads(const std::vector<Stretch>& stretches) {
  std::vector<Stretch> kept;
  for (const Stretch& stretch : stretches) {
    if (stretch.leader == nullptr && kept.size() > 1 && kept.end()[-2].leader == nullptr &&
        kept.back().from == kept.back().to && kept.back().most < 1 + least_lone_lead.value) {
      kept.pop_back();
      kept.back().to = stretch.to;
      kept.back().most = std::max(kept.back().most, stretch.most);
    } else {
      kept.push_back(stretch);
    }
  }
  return kept;
}

std::vector<Crossing> crossings_of(const std::vector<Stretch>& stretches) {
  std::vector<Crossing> crossings;
  const Stretch* led = nullptr;
  for (const Stretch& stretch : stretches) {
    if (stretch.leader == nullptr)
      continue;
    if (led != nullptr && led->leader != stretch.leader)
      crossings.push_back({led->to, stretch.from, stretch.leader});
    led = &stretch;
  }
  return crossings;
}

// At each count, every device's best over the sizes in which all have a figure.
using Heats = std::map<std::uint64_t, std::vector<Gbps>>;

Heats heats_of(std::span<const CountCurves> devices, bool interpolated) {
  Heats heats;
  for (const auto& entry : devices.front()) {
    std::vector<const CountCurve*> curves;
    std::set<std::uint64_t> counts;
    for (const CountCurves& device : devices)
      if (const auto found = device.find(entry.first); found != device.end())
        curves.push_back(&found->second);
    for (const CountCurve* curve : curves)
      for (const auto& point : *curve)
        counts.insert(point.first);
    for (const std::uint64_t count : counts) {
      std::vector<Gbps> rates;
      for (const CountCurve* curve : curves)
        if (const auto rate = bandwidth_at(*curve, count); rate && (interpolated || curve->contains(count)))
          rates.push_back(*rate);
      if (rates.size() < devices.size())
        continue;
      std::vector<Gbps>& best = heats.try_emplace(count, rates).first->second;
      std::ranges::transform(best, rates, best.begin(), [](Gbps a, Gbps b) { return std::max(a, b); });
    }
  }
  return heats;
}

void add_pair(const Series& first, const Series& second, std::vector<DevicePair>& pairs) {
  DevicePair pair{&first, &second, {}};
  for (const LaunchCount launch_count : {LaunchCount::workgroups, LaunchCount::work_items})
    if (Contrast contrast = contrast_of(std::array{&first, &second}, launch_count);
        !contrast.stretches.empty())
      pair.contrasts.push_back(std::move(contrast));
  if (!pair.contrasts.empty())
    pairs.push_back(std::move(pair));
}

}  // namespace

Share level_within(const Series& one, const Series& other) {
  return std::max(least_lead,
                  Share{std::expm1(1.5 * std::hypot(one.found.noise.margin(), other.found.noise.margin()))});
}

std::vector<Measured> envelope_of(const Series& series, LaunchCount launch_count) {
  const Saturation& found = series.found;
  std::set<Launch> left_out;
  for (const Cliff& cliff : found.cliffs)
    left_out.insert(cliff.after.launch);
  left_out.erase(found.knee.fewest_work_items.launch);
  left_out.erase(found.knee.fewest_groups.value_or(found.knee.fewest_work_items).launch);
  const bool by_groups = launch_count == LaunchCount::workgroups;
  std::vector<Measured> points;
  // Smaller groups have their knees and waves at counts of their own, which would draw false dips in the
  // curve of the larger ones.
  std::map<std::optional<Workgroups>, std::optional<GroupSize>> largest_at;
  std::map<std::optional<GroupSize>, std::optional<Workgroups>> last_of;
  for (const Measured& point : series.points) {
    const auto [groups, size] = std::pair{point.launch.groups, point.launch.group_size};
    largest_at[groups] = std::max(largest_at[groups], size);
    last_of[size] = std::max(last_of[size], groups);
  }
  const auto is_handicapped = [&](const Measured& point) {
    if (!by_groups || points.empty() || point.bandwidth >= points.back().bandwidth)
      return false;
    const auto leader = points.back().launch.group_size;
    return largest_at[point.launch.groups] < leader && last_of[leader] > point.launch.groups;
  };
  for (const Measured& point : by_groups ? best_by_groups(series.points) : best_by_work_items(series.points))
    if (!left_out.contains(point.launch) && !is_handicapped(point))
      points.push_back(point);
  return points;
}

Contrast contrast_of(std::span<const Series* const> field, LaunchCount launch_count, std::uint64_t up_to) {
  std::vector<CountCurves> curves;
  for (const Series* one : field)
    curves.push_back(count_curves(*one, launch_count));
  Contrast contrast{.launch_count = launch_count};
  Heats heats = heats_of(curves, false);
  if (heats.size() < enough_shared_counts) {
    Heats more = heats_of(curves, true);
    contrast.interpolated = more.size() > heats.size();
    if (contrast.interpolated)
      heats = std::move(more);
  }
  heats.erase(heats.upper_bound(up_to), heats.end());
  for (const auto& [count, rates] : heats) {
    const auto best = static_cast<std::size_t>(std::ranges::max_element(rates) - rates.begin());
    const Series* leader = field[best];
    double ratio = std::numeric_limits<double>::max();
    for (std::size_t i = 0; i < rates.size(); ++i) {
      if (i == best)
        continue;
      ratio = std::min(ratio, rates[best] / rates[i]);
      if (rates[best] / rates[i] <= 1 + level_within(*field[best], *field[i]).value)
        leader = nullptr;
    }
    if (contrast.stretches.empty() || contrast.stretches.back().leader != leader)
      contrast.stretches.push_back({count, count, leader, ratio});
    contrast.stretches.back().to = count;
    contrast.stretches.back().most = std::max(contrast.stretches.back().most, ratio);
  }
  contrast.stretches = without_lone_leads(contrast.stretches);
  contrast.crossings = crossings_of(contrast.stretches);
  return contrast;
}

std::vector<Contest> contests_of(SeriesSpan series) {
  const auto merit = [](const Series* one) {
    return std::tuple{!is_not_memory(one->found.peak.flags), one->kind == SeriesKind::curve,
                      one->found.has_shape, one->work.array, one->found.peak.bandwidth};
  };
  std::map<std::string, std::set<std::string>> types;
  for (const Series& one : series)
    if (!one.work.type.empty())
      types[one.work.kernel].insert(one.work.type);
  std::map<WorkKey, Contest> rivals;
  for (const Series& one : series) {
    WorkKey stated = without_array(one.work);
    stated.layout = "";
    stated.method = call_method(stated);
    WorkKey work = stated;
    work.width = work.width.value_or(Width{1});
    work.unroll = work.unroll.value_or(Unroll{1});
    if (const auto& known = types[work.kernel]; work.type.empty() && known.size() == 1)
      work.type = *known.begin();
    auto& [name, field] = rivals[work];
    name = std::max(name, stated);
    if (field.empty() || field.back()->source != one.source)
      field.push_back(&one);
    else if (merit(&one) > merit(field.back()))
      field.back() = &one;
  }
  std::vector<Contest> contests;
  contests.reserve(rivals.size());
  for (auto& entry : rivals)
    contests.push_back(std::move(entry.second));
  return contests;
}

std::vector<DevicePair> device_pairs(SeriesSpan series) {
  std::vector<DevicePair> pairs;
  for (const auto& [work, field] : contests_of(series)) {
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
