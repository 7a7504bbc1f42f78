#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <tuple>

#include "point/hints.hpp"
#include "search/phases.hpp"

namespace clsweep {
namespace {

constexpr Share worthwhile_lean_gain{0.005};  // Less would seldom save a group.
// The least factors from one group count to the next: for one variant, and between comparisons of variants.
constexpr double first_stride = 1.05;
constexpr double comparison_stride = 1.25;
// A variant that moves less than this of what a shallower one does has spilled, and deeper ones would too.
constexpr Share left_by_spilling{0.6};

std::vector<Point> other_sizes(const SearchSpace& space, const Point& point) {
  std::vector<Point> moves;
  for (const GroupSize size : space.neighbours(point.group_size))
    moves.push_back({point.variant, point.array, point.groups, size});
  return moves;
}

// A deep variant takes long to build, so a width or hint that clearly lost at this unroll is not tried
// again.
bool has_lost_before(const Climber& climber, const Variant& from, const Variant& to) {
  const auto change = [](const Variant& before, const Variant& after) {
    std::vector<std::string> added = hint_words(after.hints);
    for (const std::string& word : hint_words(before.hints))
      std::erase(added, word);
    return std::tuple{before.width, after.width, before.unroll, after.unroll, before.layout == after.layout,
                      added};
  };
  if (from.unroll != to.unroll || from.layout != to.layout || !climber.space().kernel().takes_variants)
    return false;
  for (const auto& [loser, low] : climber.tried())
    for (const auto& [winner, high] : climber.tried())
      if (rate_of(low) < rate_of(high) * (1 - beyond_luck.value) && launch_of(loser) == launch_of(winner) &&
          change(winner.variant, loser.variant) == change(from, to))
        return true;
  return false;
}

// A deeper variant may need a smaller group to fit in the registers.
std::vector<Point> other_variants_as_lean(const Climber& climber, const Point& point) {
  std::vector<Point> moves;
  for (const Variant& variant : climber.space().neighbours(point.variant)) {
    if (has_lost_before(climber, point.variant, variant))
      continue;
    moves.push_back({variant, point.array, point.groups, point.group_size});
    if (variant.unroll != point.variant.unroll)
      std::ranges::copy(other_sizes(climber.space(), moves.back()), std::back_inserter(moves));
  }
  return moves;
}

// Bandwidth grows no faster than the count, so the count has to grow by this factor at least.
double shortfall(Climber& climber, const Point& point, Gbps target) {
  return climber.rate(point) > Gbps{0} ? target / climber.rate(point) : 1;
}

Point bisect(Climber& climber, double too_few, Point enough, Gbps target) {
  for (auto leaner = climber.space().leaner(enough); leaner && leaner->groups.real() > too_few;
       leaner = climber.space().leaner(enough)) {
    Point middle =
        climber.space().launch(enough.variant, (too_few + enough.groups.real()) / 2, enough.group_size);
    if (middle.groups.real() <= too_few || middle.groups >= enough.groups)
      middle = *leaner;
    if (climber.rate(middle) >= target)
      enough = middle;
    else
      too_few = middle.groups.real();
  }
  return enough;
}

// Large shallow groups and small deep ones are different hills.
Point best_lean_start(Climber& climber, Point from, Workgroups groups, const Point& fastest) {
  const SearchSpace& space = climber.space();
  from.groups = groups;
  // What has lost to a deeper variant with fewer groups is not walked through again.
  if (from.variant.unroll > fastest.variant.unroll && !space.deeper(fastest.variant).empty())
    return climber.best_of(from, {best_deeper(climber, from).value_or(from)});
  const Point shallow{space.first_variant(from.variant.finish), from.array, groups, space.sizes().back()};
  if (const auto deep = best_deeper(climber, shallow))
    return climber.best_of(from, {shallow, *deep});
  std::vector<Point> starts;
  for (const GroupSize size : space.sizes())
    starts.push_back({shallow.variant, from.array, groups, size});
  return climber.best_of(from, starts);
}

bool has_failed(const Climber& climber, const Variant& variant) {
  return std::ranges::any_of(climber.tried(), [&](const auto& trial) {
    return trial.first.variant == variant && trial.second.failed;
  });
}

}  // namespace

// A group's work-items share the registers, so twice the depth may need half the size. Where they run out,
// one driver refuses the launch and another spills them to memory: either way the measurement decides.
std::optional<Point> best_deeper(Climber& climber, const Point& from) {
  std::optional<Point> best;
  Point step = from;
  for (const Variant& variant : climber.space().deeper(from.variant)) {
    if (has_failed(climber, variant))  // Each further trial could cost a crash or a whole time-out.
      break;
    step.variant = variant;
    std::vector<Point> smaller = other_sizes(climber.space(), step);
    std::erase_if(smaller, [&](const Point& other) { return other.group_size > step.group_size; });
    step = climber.best_of(step, smaller);
    if (climber.rate(step) == Gbps{0} || has_failed(climber, variant))
      break;
    best = climber.best_of(best.value_or(step), {step});
    if (climber.out_of_time() ||
        climber.rate(step) < std::max(climber.rate(*best), climber.rate(from)) * left_by_spilling.value)
      break;
  }
  return best;
}

// Counts rise from below before they are bisected, and at first by little: on the H100 a deep variant can be
// over the target from 26 groups and under it again from 40.
std::optional<Point> fewest_groups(Climber& climber, const Point& most, Gbps target) {
  double too_few = 0;
  double stride = first_stride;
  for (double groups = 1;;) {
    const Point point =
        groups < most.groups.real() ? climber.space().launch(most.variant, groups, most.group_size) : most;
    if (climber.rate(point) >= target)
      return bisect(climber, too_few, point, target);
    if (point == most)
      return std::nullopt;
    too_few = point.groups.real();
    const double growth = shortfall(climber, point, target);
    groups = std::max(groups, too_few) * std::max(growth, stride);
    if (growth < stride)
      stride = std::min(2.0, stride * stride);
  }
}

// Near saturation all variants look alike, and the one that needs fewest groups can be among the slowest
// beyond it. So variants are compared from far below upwards, until none does with fewer than the best
// count so far.
Point find_leanest(Climber& climber, const Point& fastest, Gbps target, Seconds deadline) {
  climber.begin_phase(deadline, worthwhile_lean_gain);
  const SearchSpace& space = climber.space();
  Point leanest = fewest_groups(climber, fastest, target).value_or(fastest);
  Point strongest = fastest;
  double groups = climber.device().compute_units.real() / 8;
  for (auto leaner = space.leaner(leanest); leaner && !climber.out_of_time();
       leaner = space.leaner(leanest)) {
    const Workgroups count = space.launch(fastest.variant, groups, fastest.group_size).groups;
    strongest = best_lean_start(climber, strongest, std::min(count, leaner->groups), fastest);
    // Far below the target all deep variants run at a compute unit's limit, and building them only costs
    // time.
    if (count >= leaner->groups || shortfall(climber, strongest, target) < comparison_stride)
      strongest = climber.climb(strongest, std::bind_front(other_sizes, std::cref(space)),
                                std::bind_front(other_variants_as_lean, std::cref(climber)));
    Point most = strongest;
    if (climber.rate(strongest) < target)
      most.groups = leaner->groups;
    if (const auto found = fewest_groups(climber, most, target))
      leanest = *found;
    else if (strongest.groups == leaner->groups)
      break;
    groups = std::max(groups, strongest.groups.real()) *
             std::max(shortfall(climber, strongest, target), comparison_stride);
  }
  return leanest;
}

void try_fewer_work_items(Climber& climber, const Point& leanest, Gbps target) {
  const SearchSpace& space = climber.space();
  WorkItems fewest = leanest.groups * leanest.group_size;
  const Variant first = space.first_variant(leanest.variant.finish);
  const std::vector<Variant> deeper = space.deeper(first);
  for (const Variant& variant : {deeper.empty() ? first : deeper.back(), leanest.variant})
    for (const GroupSize size : space.sizes()) {
      const Point as_many = space.launch(variant, fewest.real() / size.real(), size);
      const auto leaner = space.leaner(as_many);
      if (leaner && leaner->groups >= leanest.groups && !climber.out_of_time() &&
          climber.rate(*leaner) >= target)
        fewest = std::min(fewest, bisect(climber, leanest.groups.real() - 1, *leaner, target).groups * size);
    }
}

}  // namespace clsweep
