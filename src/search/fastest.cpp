#include <array>
#include <functional>
#include <limits>

#include "kernel/spec/variants.hpp"
#include "search/phases.hpp"

namespace clsweep {
namespace {

std::vector<Point> other_launches(const SearchSpace& space, const Point& point) {
  std::vector<Point> moves;
  for (const double factor : {2.0, 0.5, 8.0, 0.125})
    moves.push_back(space.launch(point.variant, point.groups.real() * factor, point.group_size));
  for (const GroupSize size : space.sizes())
    moves.push_back(space.launch(point.variant, point.groups.real() * (point.group_size / size), size));
  for (const GroupSize size : space.neighbours(point.group_size))
    moves.push_back(space.launch(point.variant, point.groups.real(), size));
  return moves;
}

// With as many groups, and with as many rounds for each work-item.
std::vector<Point> other_variants(const SearchSpace& space, const Point& point) {
  std::vector<Point> moves;
  for (const Variant& variant : space.neighbours(point.variant)) {
    const Point same_groups{variant, point.array, point.groups, point.group_size};
    for (const double factor : {elements_per_round(point) / elements_per_round(same_groups), 1.0})
      moves.push_back(space.launch(variant, point.groups.real() * factor, point.group_size));
  }
  return moves;
}

// A few groups for each unit and groups that cover the array are different hills, so both are tried.
std::vector<Point> first_launches(const Climber& climber, Finish finish) {
  constexpr double as_many_as_cover = std::numeric_limits<double>::max();
  const SearchSpace& space = climber.space();
  const double units = climber.device().compute_units.real();
  // What an earlier finish has found out holds for this one too, but for the cost of its groups.
  if (std::vector<Point> best = climber.best_rated(1); space.finishes().size() > 1 && !best.empty()) {
    Point& known = best.front();
    known.variant.finish = finish;
    return {space.launch(known.variant, known.groups.real(), known.group_size),
            space.launch(known.variant, units * 4, known.group_size)};
  }
  std::vector<Point> starts;
  std::array counts{units * 8, as_many_as_cover, units * 256, units};
  // A program's loop most often strides, which a CPU bears only at the two ends. Time may not reach the rest.
  if (space.kernel().is_from_a_program() && climber.device().kind == DeviceKind::cpu)
    counts = {as_many_as_cover, units, units * 8, units * 256};
  for (const double groups : counts)
    for (const GroupSize size : space.sizes())
      if (groups * size.real() < 1e6 || climber.device().kind != DeviceKind::cpu ||
          size == space.sizes().back())
        starts.push_back(space.launch(space.first_variant(finish), groups, size));
  return starts;
}

}  // namespace

void climb_to_fastest(Climber& climber, Finish finish, Seconds deadline) {
  constexpr Share worthwhile_gain{0.0005};
  climber.begin_phase(deadline, worthwhile_gain);
  const SearchSpace& space = climber.space();
  if (space.kernel().form == LaunchForm::each) {
    if (const std::vector<Point> all = space.all_shapes(); !all.empty())
      climber.best_of(all.front(), all);
    return;
  }
  if (const Variant variant = space.first_variant(finish); why_finish_fails(variant, climber.device())) {
    climber.rate(space.launch(variant, 1, space.sizes().front()));  // One row says why.
    return;
  }
  const std::vector<Point> starts = first_launches(climber, finish);
  climber.build_ahead(other_variants(space, starts.front()));
  climber.climb(climber.best_of(starts.front(), starts), std::bind_front(other_launches, std::cref(space)),
                std::bind_front(other_variants, std::cref(space)));
}

}  // namespace clsweep
