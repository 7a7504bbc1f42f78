#include "analysis/curve/saturation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/statistics.hpp"

namespace clsweep {
namespace {

// A curve falls if its last count is this far below the peak. Otherwise it is still rising if the peak is
// `late_rise` above the best figure in the early share of its work-items.
constexpr double fall_after_peak = 0.10;
constexpr double late_rise = 0.05;
constexpr double early_share_of_grid = 0.80;
constexpr double most_scatter_for_a_plateau = 0.05;  // More could hide a rise or a fall.
constexpr std::size_t fewest_counts_for_verdict = 3;

using Reaches = std::function<bool(const Measured&)>;

// The first point that is enough, and the one before it.
std::pair<std::optional<Measured>, std::optional<Measured>> first_reaching(const SomePoints& points,
                                                                           const Reaches& is_enough) {
  const auto found = std::ranges::find_if(points, is_enough);
  if (found == points.end())
    return {};
  return {found->get(), found == points.begin() ? std::nullopt : std::optional{found[-1].get()}};
}

std::optional<Need> need_where(Points points, const Reaches& is_enough) {
  const auto [fewest, below] = first_reaching(best_by_work_items(points), is_enough);
  const auto [fewest_groups, below_groups] = first_reaching(best_by_groups(points), is_enough);
  return fewest ? std::optional{Need{*fewest, below, fewest_groups, below_groups}} : std::nullopt;
}

std::vector<SizeKnee> size_knees(Points points, const Saturation& found) {
  const Gbps enough = found.full_rate() * found.threshold.value;
  std::vector<SizeKnee> sizes;
  for (const auto& [size, of_size] : points_by_size(points)) {
    const Measured& best = std::ranges::max(of_size, {}, &Measured::bandwidth);
    const auto [knee, below] =
        first_reaching(of_size, [&](const Measured& point) { return reaches(point, enough); });
    sizes.push_back({size, best.bandwidth, knee, wave_edge(points, found.cliffs, size),
                     knee && !below && could_be_smaller(*knee)});
  }
  return sizes;
}

std::optional<KneeRange> knee_range_of(Points points, const Saturation& found) {
  const Threshold threshold{found.full_rate() * found.threshold.value, found.noise};
  const auto need = [&](auto test) {
    return need_where(points, [&](const Measured& point) { return (threshold.*test)(point, found.noise); });
  };
  const KneeRange range{need(&Threshold::may_be_reached).value(), need(&Threshold::is_surely_reached)};
  const auto launches = [](const Need& other) {
    return std::pair{other.fewest_work_items.launch,
                     other.fewest_groups.value_or(other.fewest_work_items).launch};
  };
  return range.to && launches(range.from) == launches(*range.to) ? std::nullopt : std::optional{range};
}

// The best figure well before the grid's end; nothing if the curve is too short to have a shape.
std::optional<Measured> early_best(const SomePoints& curve) {
  std::optional<Measured> best;
  for (const Measured& point : curve)
    if (point.launch.work_items / curve.back().get().launch.work_items <= early_share_of_grid &&
        (!best || point.bandwidth > best->bandwidth))
      best = point;
  return curve.size() < fewest_counts_for_verdict ? std::nullopt : best;
}

// What the figures show, if it also holds at the ends of their bounds.
std::optional<Verdict> verdict_of(const SomePoints& curve, const Measured& early, const Saturation& found,
                                  double stray) {
  const Measured& peak = found.peak;
  const Gbps least_peak =
      std::min(peak.bandwidth * std::exp(-found.noise.luck_of_peak()), bounds_of(peak, found.noise).low);
  const auto verdict_if = [](bool holds, Verdict verdict) {
    return holds ? std::optional{verdict} : std::nullopt;
  };
  if (found.last.bandwidth < peak.bandwidth * (1 - fall_after_peak)) {
    // Where points stray that far, the last may be one of them, and the two before it must fall too.
    const double half_fall = log_ratio(peak, found.last) / 2;
    const auto falls = [&](const Measured& point) { return log_ratio(peak, point) > half_fall; };
    const bool borne_out =
        stray < half_fall || std::all_of(curve.end() - fewest_counts_for_verdict, curve.end(), falls);
    return verdict_if(
        borne_out && bounds_of(found.last, found.noise).high < least_peak * (1 - fall_after_peak),
        Verdict::falls_after_peak);
  }
  if (peak.bandwidth > early.bandwidth * (1 + late_rise))
    return verdict_if(least_peak > bounds_of(early, found.noise).high * (1 + late_rise),
                      Verdict::still_rising);
  return verdict_if(found.noise.scatter <= most_scatter_for_a_plateau, Verdict::saturated);
}

std::optional<Agreement> agreement_below(Points points, WorkItems knee) {
  std::vector<double> spreads;
  for (auto first = points.begin(), end = first; first != points.end() && first->launch.work_items < knee;
       first = end) {
    end = std::find_if(first, points.end(), [&](const Measured& point) {
      return point.launch.work_items != first->launch.work_items;
    });
    if (const auto [worst, best] = std::ranges::minmax(Points{first, end}, {}, &Measured::bandwidth);
        end - first > 1)
      spreads.push_back(1 - worst.bandwidth / best.bandwidth);
  }
  if (spreads.empty())
    return std::nullopt;
  return Agreement{spreads.size(), Share{stats::median(spreads)}, Share{std::ranges::max(spreads)}};
}

constexpr double slope_ends_at_share_of_peak = 0.20;
// A CPU runs a group's work-items in turn, so its points scatter far more than this about any one slope.
constexpr double most_scatter_about_slope = 0.15;

// The arrays that a built-in kernel reads or writes. Nothing for other kernels, and for `write`, which waits
// for nothing.
std::optional<std::uint64_t> waiting_streams(std::string_view kernel) {
  constexpr std::array<std::pair<std::string_view, std::uint64_t>, 6> streams{
      {{"add", 3}, {"triad", 3}, {"copy", 2}, {"dot", 2}, {"maxdiff", 2}, {"sum", 1}}};
  for (const auto& [known, count] : streams)
    if (equal_ignoring_case(known, kernel))
      return count;
  return std::nullopt;
}

}  // namespace

bool could_be_smaller(const Measured& point) {
  return count_of(point, point.launch.groups ? LaunchCount::workgroups : LaunchCount::work_items) > 1;
}

bool Need::is_upper_bound(LaunchCount count) const {
  const auto point = along(count);
  return point && !short_of(count) && could_be_smaller(*point);
}

bool Threshold::may_be_reached(const Measured& point, const Noise& noise) const {
  return reaches({.bandwidth = bounds_of(point, noise).high},
                 level * std::exp(-noise_of_peak.luck_of_peak()));
}

bool Threshold::is_surely_reached(const Measured& point, const Noise& noise) const {
  return reaches({.bandwidth = bounds_of(point, noise).low}, level);
}

std::optional<Need> need_for(Points points, Gbps bandwidth) {
  return need_where(points, [&](const Measured& point) { return reaches(point, bandwidth); });
}

std::set<Launch> deciding_launches(Points points, Share threshold, std::optional<ComputeUnits> units) {
  constexpr std::ptrdiff_t rivals_for_the_peak = 3;
  constexpr std::size_t most_drops = 3;
  const Saturation found = saturation_of(points, threshold, units);
  std::set<Launch> launches{found.peak.launch, found.last.launch, found.knee.fewest_work_items.launch};
  for (const auto& point : {found.knee.below, found.knee.fewest_groups, found.knee.below_groups})
    if (point)
      launches.insert(point->launch);

  std::vector<Measured> best(static_cast<std::size_t>(std::min(rivals_for_the_peak, std::ssize(points))));
  std::ranges::partial_sort_copy(points, best, std::greater{}, &Measured::bandwidth, &Measured::bandwidth);
  for (const Measured& point : best)
    launches.insert(point.launch);
  const std::vector<Cliff> drops = drops_in(points, found.noise, units).apparent;
  for (const Cliff& drop : std::span{drops}.first(std::min(drops.size(), most_drops)))
    launches.insert({drop.before.launch, drop.after.launch});
  return launches;
}

Saturation saturation_of(Points points, Share threshold, std::optional<ComputeUnits> units,
                         std::optional<double> scatter) {
  const Measured& peak = peak_of(points);
  const Gbps enough = peak.bandwidth * threshold.value;
  Saturation result{.threshold = threshold,
                    .peak = peak,
                    .knee = need_for(points, enough).value(),
                    .noise = noise_of(points, peak.bandwidth)};
  result.noise.scatter = scatter.value_or(result.noise.scatter);
  Drops drops = drops_in(points, result.noise, units);
  result.cliffs = std::move(drops.cliffs);
  result.knee_range = knee_range_of(points, result);
  const SomePoints curve = best_by_work_items(points);
  result.last = curve.back();
  if (const auto early = early_best(curve)) {
    result.has_shape = true;
    result.verdict = verdict_of(curve, *early, result, drops.stray);
  }
  result.sizes = size_knees(points, result);
  result.agreement = agreement_below(points, result.knee.fewest_work_items.launch.work_items);
  return result;
}

void hold_against(const Saturation& whole, Points points, Saturation& rise) {
  // With so much in flight, a compute unit's own limit sets the slope, and not the memory's latency.
  rise.little.reset();
  rise.kernels_peak = std::max(whole.peak.bandwidth, rise.peak.bandwidth);
  rise.noise = whole.noise;
  rise.has_shape = false;
  rise.verdict.reset();
  rise.knee_range.reset();
  rise.sizes = size_knees(points, rise);
  if (rise.falls_short())
    return;
  rise.knee = need_for(points, rise.full_rate() * rise.threshold.value).value();
  rise.knee_range = knee_range_of(points, rise);
}

// Far below saturation each work-item waits once for memory in each round of its loop, so the slope of
// bandwidth against work-items gives the latency.
std::optional<LittlesLaw> littles_law(const WorkKey& work, Points points, Gbps peak) {
  const auto streams = waiting_streams(work.kernel);
  const auto type = from_name<ElementType>(work.type);
  if (!streams || work.own.form || !type || work.layout == name(Layout::contiguous))
    return std::nullopt;

  std::vector<double> slopes;
  std::set<WorkItems> counts;
  for (const Measured& point : points) {
    if (point.bandwidth <= peak * slope_ends_at_share_of_peak) {
      slopes.push_back(point.bandwidth.value / point.launch.work_items.real());
      if (counts.size() < 2)
        counts.insert(point.launch.work_items);
    }
  }
  if (counts.size() < 2)
    return std::nullopt;
  const double slope = stats::median(slopes);
  std::ranges::transform(slopes, slopes.begin(), [&](double one) { return std::abs(one / slope - 1); });
  if (stats::median(slopes) > most_scatter_about_slope)
    return std::nullopt;

  const Bytes per_round =
      size_of(*type) * *streams * work.width.value_or(Width{1}).value * work.unroll.value_or(Unroll{1}).value;
  return LittlesLaw{
      .per_work_item = Gbps{slope},
      .per_round = per_round,
      .latency = Seconds{per_round.real() / slope / 1e9},
      .in_flight = Bytes{static_cast<std::uint64_t>(std::llround(per_round.real() * peak.value / slope))}};
}

}  // namespace clsweep
