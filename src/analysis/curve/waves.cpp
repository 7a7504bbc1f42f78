#include "analysis/curve/waves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace clsweep {
namespace {

constexpr Share least_cliff{0.05};
// Deviations of a difference of two points. A curve offers some 50 chances of a false cliff.
constexpr double cliff_deviations = 3.5;
constexpr std::size_t most_followers = 3;
constexpr std::size_t most_apparent = 16;

double groups_of(const Measured& point) {
  return static_cast<double>(count_of(point, LaunchCount::workgroups));
}

// Larger groups fit a device no more often, so where small ones spill into another wave, they do too.
bool spares(const SomePoints& larger, const Cliff& cliff) {
  const auto at = std::ranges::lower_bound(larger, groups_of(cliff.before), {}, groups_of);
  return larger.end() - at >= 2 && groups_of(at[0]) == groups_of(cliff.before) &&
         groups_of(at[1]) == groups_of(cliff.after) && log_ratio(at[0], at[1]) < least_cliff.value / 2;
}

// The loss comes from one group more, or from up to an eighth more.
bool looks_like_a_cliff(const Cliff& drop) {
  const auto before = drop.before.launch.groups;
  const auto after = drop.after.launch.groups;
  return before && after && drop.loss > least_cliff &&
         *after - *before <= std::max(Workgroups{1}, *before / 8);
}

bool exceeds_noise(const Cliff& drop, const Noise& noise) {
  const auto& [before, after, loss] = drop;
  const bool overlap = before.interval && after.interval && after.interval->high >= before.interval->low;
  return noise.is_known && !overlap &&
         log_ratio(before, after) > cliff_deviations * std::numbers::sqrt2 * noise.scatter;
}

// How many of the points after the drop at `at` are low too. Nothing if it cannot be the end of a wave.
std::optional<std::size_t> low_followers(const SomePoints& curve, std::size_t at,
                                         const SomePoints& largest_groups,
                                         std::optional<ComputeUnits> units) {
  const Measured& before = curve[at - 1];
  const double wave = groups_of(before);
  const double drop = log_ratio(before, curve[at]);
  // The point before a true cliff is no higher than its own predecessor allows.
  if (at > 1 && log_ratio(before, curve[at - 2]) - std::log(wave / groups_of(curve[at - 2])) > drop / 2)
    return std::nullopt;
  // A second wave fills as groups are added, so a true loss fades only by twice the count.
  std::size_t followers = 0;
  for (const Measured& later : std::span{curve}.subspan(at + 1)) {
    if (followers == most_followers || groups_of(later) > wave * 1.5)
      break;
    if (log_ratio(before, later) < drop * (2 - groups_of(later) / wave) * 0.4)
      return std::nullopt;
    ++followers;
  }
  if (followers > 0)
    return followers;
  // With none it must at least lie where a wave can end: at a multiple of the compute units.
  const bool ends_no_wave = units && std::ceil(wave / units->real()) * units->real() >= groups_of(curve[at]);
  return ends_no_wave || spares(largest_groups, {before, curve[at]}) ? std::nullopt
                                                                     : std::optional{followers};
}

// How far a point that is lower than the next lies below the line between its neighbours.
double dip_at(const SomePoints& curve, std::size_t at) {
  if (at + 1 == curve.size())
    return 0;
  const Measured& before = curve[at - 1];
  const Measured& next = curve[at + 1];
  const bool is_dip = before.launch.work_items < next.launch.work_items && log_ratio(next, curve[at]) > 0;
  return is_dip ? -above_chord(before, curve[at], next) : 0;
}

// A file may have millions of points, and only the worst drops are of use.
void keep_among_worst(std::vector<Cliff>& drops, const Cliff& drop) {
  drops.push_back(drop);
  if (drops.size() > 2 * most_apparent) {
    std::ranges::stable_sort(drops, std::greater{}, &Cliff::loss);
    drops.resize(most_apparent);
  }
}

// Sharing groups unevenly among compute units costs up to 7% on the H100 and H200, and a second wave 24%.
constexpr Share least_loss_at_an_edge{0.10};

// Later waves end in cliffs too, as do counts at which each compute unit is merely busy. Before those, about
// half of the work-items do as well.
bool needs_all_its_work_items(Points points, const Measured& full) {
  bool has_lean_point = false;
  for (const Measured& point : points) {
    const double share = point.launch.work_items / full.launch.work_items;
    if (share > 0.6)
      break;
    if (point.bandwidth > full.bandwidth * (1 - least_loss_at_an_edge.value))
      return false;
    has_lean_point |= share >= 0.3;
  }
  return has_lean_point;
}

}  // namespace

Drops drops_in(Points points, const Noise& noise, std::optional<ComputeUnits> units) {
  Drops drops;
  std::vector<std::pair<Cliff, std::size_t>> candidates;
  const std::vector<SomePoints> curves = curves_by_group_size(points);
  for (const SomePoints& curve : curves) {
    for (std::size_t i = 1; i < curve.size(); ++i) {
      const Cliff drop{curve[i - 1], curve[i],
                       Share{1 - curve[i].get().bandwidth / curve[i - 1].get().bandwidth}};
      std::optional<std::size_t> followers;
      if (looks_like_a_cliff(drop)) {
        keep_among_worst(drops.apparent, drop);
        followers = low_followers(curve, i, curves.back(), units);
      }
      if (!followers)
        drops.stray = std::max(drops.stray, dip_at(curve, i));
      else if (exceeds_noise(drop, noise))
        candidates.emplace_back(drop, *followers);
    }
  }
  // Where points stray as far elsewhere, two or three can do so side by side.
  for (const auto& [cliff, followers] : candidates)
    if (followers == most_followers || drops.stray < log_ratio(cliff.before, cliff.after) / 2)
      drops.cliffs.push_back(cliff);
  for (std::vector<Cliff>* list : {&drops.apparent, &drops.cliffs})
    std::ranges::stable_sort(*list, std::greater{}, &Cliff::loss);
  return drops;
}

bool looks_like_an_edge(const Measured& full, const Measured& one_more) {
  return one_more.launch.groups == full.launch.groups.value() + Workgroups{1} &&
         one_more.bandwidth < full.bandwidth * (1 - least_loss_at_an_edge.value);
}

std::optional<Cliff> wave_edge(Points points, std::span<const Cliff> cliffs, GroupSize size) {
  const Cliff* first = nullptr;
  for (const Cliff& cliff : cliffs)
    if (cliff.before.launch.group_size == size && looks_like_an_edge(cliff.before, cliff.after) &&
        (first == nullptr || cliff.before.launch < first->before.launch))
      first = &cliff;
  return first != nullptr && needs_all_its_work_items(points, first->before) ? std::optional{*first}
                                                                             : std::nullopt;
}

}  // namespace clsweep
