#include "analysis/curve/cliffs.hpp"

#include <numbers>
#include <utility>

namespace clsweep {
namespace {

constexpr Share least_cliff{0.05};
// Deviations of a difference of two points. A curve offers some 50 chances of a false cliff.
constexpr double cliff_deviations = 3.5;
constexpr std::size_t most_witnesses = 3;
constexpr std::size_t most_apparent = 16;

// What the neighbours say of a drop.
struct Testimony {
  bool refutes = false;
  std::size_t witnesses = 0;  // Later points that are low too.
};

double groups_of(const Measured& point) {
  return point.launch.groups.value().real();
}

// A second wave fills as groups are added, so a true loss fades only by twice the count. And the point before
// a true cliff is no higher than its own predecessor allows.
Testimony testimony_on(const Strand& strand, std::size_t at, std::optional<ComputeUnits> units) {
  const Measured& before = strand[at - 1];
  const double wave = groups_of(before);
  const double drop = log_ratio(before, strand[at]);
  Testimony testimony;
  for (std::size_t i = at + 1;
       i < strand.size() && i <= at + most_witnesses && groups_of(strand[i]) <= wave * 1.5; ++i) {
    const double left_of_drop = 2 - groups_of(strand[i]) / wave;
    testimony.refutes |= log_ratio(before, strand[i]) < drop * left_of_drop * 0.4;
    ++testimony.witnesses;
  }
  if (at > 1)
    testimony.refutes |=
        log_ratio(before, strand[at - 2]) - std::log(wave / groups_of(strand[at - 2])) > drop / 2;
  // With no witness it must at least lie where a wave can end: at a multiple of the compute units.
  if (testimony.witnesses == 0 && units)
    testimony.refutes |= std::ceil(wave / units->real()) * units->real() >= groups_of(strand[at]);
  return testimony;
}

// Larger groups fit a device no more often, so where small ones spill into another wave, they do too.
bool spares(const Strand& larger, const Cliff& cliff) {
  const auto at = std::ranges::lower_bound(larger, groups_of(cliff.before), {}, groups_of);
  return larger.end() - at >= 2 && groups_of(at[0]) == groups_of(cliff.before) &&
         groups_of(at[1]) == groups_of(cliff.after) && log_ratio(at[0], at[1]) < least_cliff.value / 2;
}

}  // namespace

Drops drops_in(Points points, const Noise& noise, std::optional<ComputeUnits> units) {
  Drops drops;
  std::vector<std::pair<Cliff, std::size_t>> unrefuted;
  const std::vector<Strand> strands = strands_of(points);
  for (const Strand& strand : strands) {
    for (std::size_t i = 1; i < strand.size(); ++i) {
      const Cliff cliff{strand[i - 1], strand[i],
                        Share{1 - strand[i].get().bandwidth / strand[i - 1].get().bandwidth}};
      const auto& [before, after, loss] = cliff;
      const bool within_intervals =
          before.interval && after.interval && after.interval->high >= before.interval->low;
      if (before.launch.groups && after.launch.groups && loss > least_cliff &&
          *after.launch.groups - *before.launch.groups <=
              std::max(Workgroups{1}, *before.launch.groups / 8)) {
        drops.apparent.push_back(cliff);
        // A file may have millions of points, and only the worst are of use.
        if (drops.apparent.size() > 2 * most_apparent) {
          std::ranges::stable_sort(drops.apparent, std::greater{}, &Cliff::loss);
          drops.apparent.resize(most_apparent);
        }
        const Testimony testimony = testimony_on(strand, i, units);
        if (!testimony.refutes &&
            (testimony.witnesses > 0 || &strand == &strands.back() || !spares(strands.back(), cliff))) {
          if (noise.is_known && !within_intervals &&
              log_ratio(before, after) > cliff_deviations * std::numbers::sqrt2 * noise.scatter)
            unrefuted.emplace_back(cliff, testimony.witnesses);
          continue;
        }
      }
      if (i + 1 < strand.size() && before.launch.work_items < strand[i + 1].get().launch.work_items &&
          log_ratio(strand[i + 1], after) > 0)
        drops.stray = std::max(drops.stray, -above_chord(before, after, strand[i + 1]));
    }
  }
  // Where points stray as far elsewhere, two or three can do so side by side.
  for (const auto& [cliff, witnesses] : unrefuted)
    if (witnesses == most_witnesses || drops.stray < log_ratio(cliff.before, cliff.after) / 2)
      drops.cliffs.push_back(cliff);
  for (std::vector<Cliff>* list : {&drops.apparent, &drops.cliffs})
    std::ranges::stable_sort(*list, std::greater{}, &Cliff::loss);
  return drops;
}

}  // namespace clsweep
