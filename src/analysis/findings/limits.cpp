#include "analysis/findings/limits.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace clsweep {
namespace {

constexpr std::size_t fewest_sizes = 3;
// No memory delivers all of its pins' bandwidth. The best kernels get 90 to 97%.
// On an H100, the best of 32 read patterns in CUDA, bulk copies among them, got 97%.
constexpr Share near_the_pins{0.80};
constexpr Share same_ceiling{0.90};
// Where equal work-items give equal bandwidth, they wait for memory side by side, as on a GPU.
constexpr Share equal_work_items_agree{0.15};
// One group more would lose half if the groups of a wave did not slow each other down at all.
constexpr Share loss_of_an_unhindered_wave{0.30};
constexpr std::uint64_t few_loads = 8;

// Where the line through the two smallest launches meets no bytes at all.
std::optional<Seconds> fixed_cost_of(const Series& smallest, const Series& next) {
  if (!smallest.peak_time || !next.peak_time)
    return std::nullopt;
  const double growth = next.peak() / smallest.peak() * (*next.peak_time / *smallest.peak_time);
  if (growth < 1.5)  // Of the bytes moved. Windows of one length tell nothing.
    return std::nullopt;
  const Seconds cost =
      *smallest.peak_time - std::max(Seconds{0}, *next.peak_time - *smallest.peak_time) / (growth - 1);
  return cost > *smallest.peak_time / 2 ? std::optional{cost} : std::nullopt;
}

SizeCurve size_curve_of(std::vector<SizeCurve::Step> steps) {
  SizeCurve curve{.steps = std::move(steps)};
  curve.fixed_cost = fixed_cost_of(*curve.steps[0], *curve.steps[1]);
  curve.peak = std::ranges::max(curve.steps, {}, [](SizeCurve::Step step) {
    return std::pair{step->is_from_memory(), step->peak()};
  });
  const auto half = std::ranges::find_if(
      curve.steps, [&](SizeCurve::Step step) { return step->peak() >= curve.peak->peak() / 2; });
  curve.half = half == curve.steps.begin() ? nullptr : *half;
  for (const SizeCurve::Step step : curve.steps) {
    if (step->is_from_memory())
      continue;
    curve.largest_cached = step;
    if (curve.fastest_cached == nullptr || step->peak() > curve.fastest_cached->peak())
      curve.fastest_cached = step;
  }
  return curve;
}

bool waits_side_by_side(const Series& series) {
  const Saturation& found = series.found;
  return found.little || (found.agreement && found.agreement->median_spread <= equal_work_items_agree);
}

std::optional<std::uint64_t> loads_at_the_end(const Series& series) {
  const auto in_flight = bytes_in_flight(series);
  if (series.found.verdict != Verdict::falls_after_peak || !in_flight || !series.work.array)
    return std::nullopt;
  const Bytes a_load = *in_flight / series.work.unroll.value_or(Unroll{1}).value;
  const std::uint64_t loads =
      divide_up(divide_up(series.work.array->value, a_load.value), series.found.last.launch.work_items.value);
  return loads <= few_loads ? std::optional{loads} : std::nullopt;
}

// `best` is the fastest variant of the kernel on such arrays, and `deepest` has the most bytes in flight.
void find_ceiling(Explanation& result, const Series& best, const Series& deepest) {
  const Series& series = *result.series;
  const Saturation& found = series.found;
  const bool is_outdone = series.peak() < best.peak() * same_ceiling.value;
  if (found.verdict == Verdict::still_rising || !found.noise.is_slight())
    return;
  if (!is_outdone && found.pin_share >= near_the_pins) {
    result.limit = Limit::memory;
    return;
  }
  if (!found.verdict || !waits_side_by_side(series))
    return;
  const auto is_deeper = [&](const Series& other) {
    return bytes_in_flight(series) && bytes_in_flight(other) > bytes_in_flight(series);
  };
  const bool more_in_flight_helps = is_outdone && is_deeper(best);
  if (!is_outdone && is_deeper(deepest) && deepest.peak() >= series.peak() * same_ceiling.value) {
    result.limit = Limit::memory;
    return;
  }
  const auto& edge = result.edge;
  if (edge ? result.ends_with_its_wave && (more_in_flight_helps || edge->loss > loss_of_an_unhindered_wave)
           : more_in_flight_helps) {
    result.limit = Limit::residency;
    result.faster_variant = more_in_flight_helps ? &best : nullptr;
  }
}

// A variant with fewer bytes in flight meets the same ceiling, or shows that the device holds far more
// work-items than this one needs.
bool has_room_to_spare(const Series& series, const Explanation& other) {
  const Saturation& found = series.found;
  if (found.verdict != Verdict::saturated || !found.noise.is_slight() ||
      bytes_in_flight(series) <= bytes_in_flight(*other.series))
    return false;
  return other.limit == Limit::memory || (other.edge && found.knee.fewest_work_items.launch.work_items * 2 <=
                                                            other.edge->before.launch.work_items);
}

// Of the variants of one kernel on arrays of one size.
void explain_variants(std::span<Explanation*> variants) {
  const SeriesList all = vector_of(variants, &Explanation::series);
  const Series& best = *std::ranges::max(all, {}, &Series::peak);
  const Series& deepest = *std::ranges::max(all, {}, [](const Series* one) { return bytes_in_flight(*one); });
  for (Explanation* variant : variants)
    find_ceiling(*variant, best, deepest);
  Explanation& of_deepest = **std::ranges::find(variants, &deepest, &Explanation::series);
  if (of_deepest.limit == Limit::unknown && !of_deepest.edge &&
      deepest.peak() >= best.peak() * same_ceiling.value &&
      std::ranges::any_of(variants,
                          [&](const Explanation* other) { return has_room_to_spare(deepest, *other); }))
    of_deepest.limit = Limit::memory;
}

std::vector<Remark> remarks_on(const Series& series) {
  const Saturation& found = series.found;
  const bool starts_saturated =
      found.verdict && found.knee.fewest_groups && series.knee_is_upper_bound(LaunchCount::work_items);
  std::vector<Remark> remarks;
  for (const auto& [remark, holds] : {std::pair{Remark::still_rising, found.verdict == Verdict::still_rising},
                                      {Remark::starts_saturated, starts_saturated},
                                      {Remark::falls_after_peak, found.verdict == Verdict::falls_after_peak},
                                      {Remark::cliff, !found.cliffs.empty()},
                                      {Remark::too_noisy, found.is_too_noisy()},
                                      {Remark::too_few_points, !found.has_shape}})
    if (holds)
      remarks.push_back(remark);
  return remarks;
}

}  // namespace

bool Explanation::is_full() const {
  return series->found.verdict == Verdict::saturated &&
         (limit == Limit::residency || (limit == Limit::unknown && ends_with_its_wave));
}

std::optional<std::uint64_t> Explanation::deepening() const {
  const auto share = series->found.pin_share;
  if (limit != Limit::residency || !share || !bytes_in_flight(*series))
    return std::nullopt;
  return std::bit_ceil(static_cast<std::uint64_t>(std::ceil(1 / share->value)));
}

std::optional<Workgroups> Explanation::groups_to_try() const {
  const auto last = series->found.last.launch.groups;
  if (!last || std::ranges::count(remarks, Remark::still_rising) == 0)
    return std::nullopt;
  return Workgroups{std::bit_ceil(std::min(last->value, std::uint64_t{1} << 56U)) * 8};
}

std::optional<Bytes> bytes_in_flight(const Series& series) {
  const WorkKey& work = series.work;
  const auto type = from_name<ElementType>(work.type);
  if (!type || !series.found.little)
    return std::nullopt;
  return size_of(*type) * work.width.value_or(Width{1}).value * work.unroll.value_or(Unroll{1}).value;
}

std::vector<SizeCurve> size_curves(SeriesSpan series) {
  const SeriesList sized = those_of(of_kind(series, SeriesKind::sweep),
                                    [](const Series& one) { return one.work.array.has_value(); });
  std::vector<SizeCurve> curves;
  for (auto& [work, steps] : by_work(sized, without_array))
    if (steps.size() >= fewest_sizes)
      curves.push_back(size_curve_of(std::move(steps)));
  return curves;
}

std::vector<Explanation> explain(SeriesSpan series, std::span<const SizeCurve> by_size) {
  std::map<const Series*, std::optional<Seconds>> fixed_costs;
  for (const SizeCurve& curve : by_size)
    for (const SizeCurve::Step step : curve.steps)
      fixed_costs[step] = curve.fixed_cost;
  std::vector<Explanation> all;
  all.reserve(series.size());
  std::map<WorkKey, std::vector<Explanation*>> jobs;
  for (const Series& one : series) {
    Explanation& result =
        all.emplace_back(Explanation{&one, fixed_costs.contains(&one) && !one.found.has_shape});
    // An unfinished run's points came in a shuffled order, so its gaps say nothing of the grid.
    if (one.kind == SeriesKind::search || one.found.is_only_a_rise() ||
        one.completion == Completion::unfinished)
      continue;
    if (has_stride_or_offset(one.work))  // Its grid is too lean to say more than what it costs.
      continue;
    if (!result.is_only_a_size && !one.varies_only_shape())
      result.remarks = remarks_on(one);
    result.loads_at_the_end = loads_at_the_end(one);
    for (const SizeKnee& size : one.found.sizes)
      result.edge = size.edge ? size.edge : result.edge;
    result.ends_with_its_wave = result.edge && reaches(result.edge->before, one.peak() * same_ceiling.value);
    const std::optional<Seconds> fixed = fixed_costs[&one];
    if (one.peak_time && *one.peak_time < (fixed ? *fixed * 2 : hardly_more_than_a_launch))
      result.limit = Limit::launch_cost;
    else if (one.is_from_memory() && !is_indexed(one.work))
      jobs[job_at_its_size(one.work)].push_back(&result);
    else if (one.found.peak.flags.has(Flag::cached))
      result.limit = Limit::cache;
  }
  for (auto& [job, variants] : jobs)
    explain_variants(variants);
  return all;
}

}  // namespace clsweep
