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
// that is no lead, unless the intervals are apart.
constexpr Share least_lone_lead{0.12};
constexpr std::size_t enough_shared_counts = 5;
constexpr std::size_t most_devices_in_all_pairs = 4;

using CountCurve = std::map<std::uint64_t, Measured>;

// Only curves under one key are compared.
using CountCurves = std::map<std::optional<GroupSize>, CountCurve>;

CountCurves count_curves(const Series& series, LaunchCount launch_count) {
  CountCurves curves;
  if (launch_count == LaunchCount::work_items) {
    for (const Measured& point : envelope_of(series, launch_count))
      if (!is_not_memory(point.flags) || !series.is_from_memory())
        curves[std::nullopt][point.launch.work_items.value] = point;
    return curves;
  }
  for (const auto& [size, points] : points_by_size(series.points))
    for (const Measured& point : points)
      if (point.launch.groups)
        curves[size][point.launch.groups->value] = point;
  return curves;
}

// On a straight line between its neighbours, which is exact below saturation and above it.
std::optional<Measured> bandwidth_at(const CountCurve& curve, std::uint64_t count) {
  const auto above = curve.lower_bound(count);
  if (above != curve.end() && above->first == count)
    return above->second;
  if (above == curve.end() || above == curve.begin())
    return std::nullopt;
  const auto below = std::prev(above);
  const double part =
      static_cast<double>(count - below->first) / static_cast<double>(above->first - below->first);
  return Measured{.bandwidth =
                      Gbps{std::lerp(below->second.bandwidth.value, above->second.bandwidth.value, part)}};
}

std::vector<LeadRange> without_lone_leads(const std::vector<LeadRange>& ranges) {
  std::vector<LeadRange> kept;
  for (const LeadRange& range : ranges) {
    if (range.leader == nullptr && kept.size() > 1 && kept.end()[-2].leader == nullptr &&
        kept.back().from == kept.back().to && !kept.back().is_apart &&
        kept.back().most < 1 + least_lone_lead.value) {
      kept.pop_back();
      kept.back().to = range.to;
      kept.back().most = std::max(kept.back().most, range.most);
    } else {
      kept.push_back(range);
    }
  }
  return kept;
}

std::vector<Crossing> crossings_of(const std::vector<LeadRange>& ranges) {
  std::vector<Crossing> crossings;
  const LeadRange* led = nullptr;
  for (const LeadRange& range : ranges) {
    if (range.leader == nullptr)
      continue;
    if (led != nullptr && led->leader != range.leader)
      crossings.push_back({led->to, range.from, range.leader});
    led = &range;
  }
  return crossings;
}

// At each count, every device's best over the sizes in which all have a figure.
using RatesByCount = std::map<std::uint64_t, std::vector<Measured>>;

RatesByCount rates_by_count(std::span<const CountCurves> devices, bool interpolated) {
  RatesByCount by_count;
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
      std::vector<Measured> rates;
      for (const CountCurve* curve : curves)
        if (const auto rate = bandwidth_at(*curve, count); rate && (interpolated || curve->contains(count)))
          rates.push_back(*rate);
      if (rates.size() < devices.size())
        continue;
      std::vector<Measured>& best = by_count.try_emplace(count, rates).first->second;
      std::ranges::transform(best, rates, best.begin(), [](const Measured& a, const Measured& b) {
        return a.bandwidth < b.bandwidth ? b : a;
      });
    }
  }
  return by_count;
}

void add_pair(const Series& first, const Series& second, std::vector<DevicePair>& pairs) {
  DevicePair pair{&first, &second, {}};
  for (const LaunchCount launch_count : {LaunchCount::workgroups, LaunchCount::work_items})
    if (Contrast contrast = contrast_of(std::array{&first, &second}, launch_count); !contrast.ranges.empty())
      pair.contrasts.push_back(std::move(contrast));
  if (!pair.contrasts.empty())
    pairs.push_back(std::move(pair));
}

}  // namespace

Share level_within(const Noise& one, const Noise& other) {
  return std::max(least_lead, Share{std::expm1(1.5 * std::hypot(one.margin(), other.margin()))});
}

std::optional<bool> are_apart(const std::optional<Interval>& faster, const std::optional<Interval>& slower) {
  return faster && slower ? std::optional{faster->low > slower->high} : std::nullopt;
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
  for (const Measured& point : best_by(series.points, launch_count))
    if (!left_out.contains(point.launch) && !is_handicapped(point))
      points.push_back(point);
  return points;
}

Contrast contrast_of(std::span<const Series* const> members, LaunchCount launch_count, std::uint64_t up_to) {
  const auto curves = vector_of(members, [&](const Series* one) { return count_curves(*one, launch_count); });
  Contrast contrast{.launch_count = launch_count};
  RatesByCount by_count = rates_by_count(curves, false);
  if (by_count.size() < enough_shared_counts) {
    RatesByCount more = rates_by_count(curves, true);
    contrast.interpolated = more.size() > by_count.size();
    if (contrast.interpolated)
      by_count = std::move(more);
  }
  by_count.erase(by_count.upper_bound(up_to), by_count.end());
  for (const auto& [count, rates] : by_count) {
    const auto best =
        static_cast<std::size_t>(std::ranges::max_element(rates, {}, &Measured::bandwidth) - rates.begin());
    const Series* leader = members[best];
    double ratio = std::numeric_limits<double>::max();
    bool is_apart = true;
    for (std::size_t i = 0; i < rates.size(); ++i) {
      if (i == best)
        continue;
      const double lead = rates[best].bandwidth / rates[i].bandwidth;
      ratio = std::min(ratio, lead);
      is_apart = is_apart && are_apart(rates[best].interval, rates[i].interval).value_or(false);
      if (lead <= 1 + level_within(members[best]->found.noise, members[i]->found.noise).value)
        leader = nullptr;
    }
    if (contrast.ranges.empty() || contrast.ranges.back().leader != leader)
      contrast.ranges.push_back({count, count, leader, ratio, is_apart});
    contrast.ranges.back().to = count;
    contrast.ranges.back().most = std::max(contrast.ranges.back().most, ratio);
  }
  contrast.ranges = without_lone_leads(contrast.ranges);
  contrast.crossings = crossings_of(contrast.ranges);
  return contrast;
}

SoleTypes::SoleTypes(const SeriesList& series) {
  for (const Series* one : series)
    if (!one->work.type.empty())
      types_[one->work.kernel].insert(one->work.type);
}

WorkKey SoleTypes::filled_in(WorkKey work) const {
  if (const auto known = types_.find(work.kernel);
      work.type.empty() && known != types_.end() && known->second.size() == 1)
    work.type = *known->second.begin();
  return work;
}

std::vector<Peers> peers_of(const SeriesList& series) {
  const auto merit = [](const Series* one) {
    return std::tuple{
        one->is_from_memory(), one->kind == SeriesKind::sweep,
        one->found.has_shape,  one->found.has_shape && !one->knee_is_upper_bound(LaunchCount::work_items),
        one->work.array,       one->peak()};
  };
  const SoleTypes types{series};
  std::map<WorkKey, Peers> rivals;
  for (const Series* one : series) {
    WorkKey stated = without_array(one->work);
    stated.layout = "";
    stated.method = call_method(stated);
    WorkKey work = types.filled_in(stated);
    work.width = work.width.value_or(Width{1});
    work.unroll = work.unroll.value_or(Unroll{1});
    auto& [name, members] = rivals[work];
    name = std::max(name, stated);
    if (members.empty() || members.back()->source != one->source)
      members.push_back(one);
    else if (merit(one) > merit(members.back()))
      members.back() = one;
  }
  return vector_of(rivals, [](const auto& entry) { return entry.second; });
}

std::vector<DevicePair> device_pairs(SeriesSpan series) {
  std::vector<DevicePair> pairs;
  for (const auto& [work, members] : peers_of(list_of(series))) {
    const Series* fastest = std::ranges::max(members, {}, &Series::peak);
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (members.size() <= most_devices_in_all_pairs) {
        for (std::size_t j = i + 1; j < members.size(); ++j)
          add_pair(*members[i], *members[j], pairs);
      } else if (members[i] != fastest) {
        add_pair(*fastest, *members[i], pairs);
      }
    }
  }
  return pairs;
}

}  // namespace clsweep
