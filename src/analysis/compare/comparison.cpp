#include "analysis/compare/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

#include "analysis/curve/saturation.hpp"
#include "base/statistics.hpp"

namespace clsweep {
namespace {

constexpr int smallest_region = 3;
constexpr double false_alarm_rate = 0.002;  // Of a region, in one series.
constexpr double scatter_sigmas = 3;
// A machine whose points scatter by more than this is shared with other work, which can also slow a whole
// run, or a part of the grid, by several times that.
constexpr Share unsteady_scatter{0.045};
constexpr double unsteady_sigmas = 8;
// One point that loses this many tolerances, and more than its noise explains, is no chance to be passed
// over.
constexpr double tolerances_for_one_point = 4;
// A knee has moved only if it also does so when the threshold is this much higher or lower.
constexpr Share knee_margin{0.015};

// How a point stands towards a change in one direction.
enum class Evidence { none, within_noise, clear };

// Indices of points, such that consecutive ones are neighbours on the grid. A sweep measures its points in
// shuffled order, so neighbours do not share a disturbance: that tells a change in one region from chance.
using Path = std::vector<std::size_t>;

// First two through all points, by work-items and by workgroups; then one for each group size.
std::vector<Path> paths_through(std::span<const PointPair> points) {
  Path by_work_items(points.size());
  std::iota(by_work_items.begin(), by_work_items.end(), 0);
  Path by_groups = by_work_items;
  std::ranges::stable_sort(by_groups, {}, [&](std::size_t i) { return points[i].launch.groups; });
  std::vector<Path> paths{by_work_items, by_groups};
  std::map<GroupSize, Path> by_size;
  for (const std::size_t i : by_work_items)
    if (const auto size = points[i].launch.group_size)
      by_size[*size].push_back(i);
  for (auto& size : by_size)
    paths.push_back(std::move(size.second));
  return paths;
}

// The standard deviation of a point's change about that of its neighbours. A shift of a whole region does not
// raise it.
Share scatter_of(std::span<const PointPair> points, const std::vector<Path>& paths) {
  constexpr std::size_t fewest_points = 8;
  if (points.size() < fewest_points)
    return Share{};
  std::vector<double> steps;
  for (const Path& path : paths)
    for (std::size_t i = 1; i < path.size(); ++i)
      steps.push_back(std::log1p(points[path[i]].change().value) -
                      std::log1p(points[path[i - 1]].change().value));
  return Share{stats::robust_deviation(steps) / std::numbers::sqrt2};
}

// The share of points with evidence that have no neighbour with any, on the paths through all points.
double stray_share(std::span<const Evidence> evidence, const std::vector<Path>& paths) {
  std::vector<int> times_alone(evidence.size());
  for (const Path& path : std::span{paths}.first(2)) {
    for (std::size_t i = 0; i < path.size(); ++i) {
      const bool company = (i > 0 && evidence[path[i - 1]] != Evidence::none) ||
                           (i + 1 < path.size() && evidence[path[i + 1]] != Evidence::none);
      times_alone[path[i]] += evidence[path[i]] != Evidence::none && !company ? 1 : 0;
    }
  }
  return static_cast<double>(std::ranges::count(times_alone, 2)) / static_cast<double>(evidence.size());
}

Region region_of(std::span<const PointPair> points, const Path& members) {
  Launch least = points[members.front()].launch;
  Launch most = least;
  std::vector<double> changes;
  for (const std::size_t i : members) {
    const Launch& launch = points[i].launch;
    least = {std::min(least.work_items, launch.work_items), std::min(least.groups, launch.groups),
             std::min(least.group_size, launch.group_size)};
    most = {std::max(most.work_items, launch.work_items), std::max(most.groups, launch.groups),
            std::max(most.group_size, launch.group_size)};
    changes.push_back(points[i].change().value);
  }
  return {members.size(), least, most, Share{stats::median(changes)}};
}

// The stretch of a path where points with at least `enough` evidence most outnumber those with none, if they
// do so by `margin` or more.
std::optional<Region> find_region(std::span<const PointPair> points, const std::vector<Path>& paths,
                                  std::span<const Evidence> evidence, Evidence enough, int margin) {
  std::span<const std::size_t> best;
  int best_lead = margin - 1;
  for (const Path& path : paths) {
    std::size_t start = 0;
    int lead = 0;
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (lead <= 0) {
        start = i;
        lead = 0;
      }
      const Evidence here = evidence[path[i]];
      lead += (here >= enough ? 1 : 0) - (here == Evidence::none ? 1 : 0);
      if (lead > best_lead) {
        best_lead = lead;
        best = std::span{path}.subspan(start, i + 1 - start);
      }
    }
  }
  if (best.empty())
    return std::nullopt;
  Path members{best.begin(), best.end()};
  std::erase_if(members, [&](std::size_t i) { return evidence[i] == Evidence::none; });
  return region_of(points, members);
}

enum class Sign { loss = -1, gain = 1 };

double towards(Sign sign, Share change) {
  return change.value * static_cast<int>(sign);
}

// The change that an unsteady machine can make of its own.
Share unsteadiness(Share scatter, Sign sign) {
  return Share{scatter > unsteady_scatter ? std::abs(std::expm1(towards(sign, scatter) * unsteady_sigmas))
                                          : 0};
}

std::vector<Evidence> evidence_of(std::span<const PointPair> points, Sign sign, Share tolerance,
                                  Share scatter) {
  std::vector<Evidence> evidence;
  for (const PointPair& point : points) {
    const double size = towards(sign, point.change());
    const Share noise = point.noise
                            ? std::max({*point.noise, scatter * scatter_sigmas, unsteadiness(scatter, sign)})
                            : Share{};
    const Evidence beyond = size > noise.value ? Evidence::clear : Evidence::within_noise;
    // Lean launches on an H100 run 9% faster in some parts of memory than in others. A file that gives their
    // median has either level; the interval spans both, and stays where it is.
    const bool same_levels = point.change_of_ends && *point.change_of_ends < tolerance / 2;
    evidence.push_back(size > tolerance.value && !same_levels ? beyond : Evidence::none);
  }
  return evidence;
}

// The more points stray, the longer the runs that they form by chance.
int region_margin(double stray, std::size_t points) {
  constexpr double paths_a_point = 3;
  constexpr double most_stray = 0.4;
  const double odds = std::min(stray, most_stray) / (1 - std::min(stray, most_stray));
  int margin = smallest_region;
  while (paths_a_point * static_cast<double>(points) * std::pow(odds, margin) > false_alarm_rate)
    ++margin;
  return margin;
}

// The change of the series as a whole.
struct Shift {
  Share median;
  Share noise;        // Of a typical point. A disturbance may last a whole run, so it does not average out.
  Share uncertainty;  // Of the median, if the points' errors are independent.
};

Shift shift_of(std::span<const PointPair> points, Share scatter) {
  constexpr double median_over_mean = 1.25;  // The ratio of their standard errors.
  const auto changes = vector_of(points, [](const PointPair& point) { return point.change().value; });
  const auto noises =
      vector_of(points, [](const PointPair& point) { return point.noise.value_or(Share{}).value; });
  const Share noise{stats::median(noises)};
  const Share each = points.front().noise ? std::max(noise, scatter * 2) : Share{};
  return {Share{stats::median(changes)}, noise,
          each * std::min(1.0, median_over_mean / std::sqrt(points.size()))};
}

bool is_deep_loss(const PointPair& point, Share tolerance) {
  return -point.change().value >
         std::max(tolerance * tolerances_for_one_point, point.noise.value_or(Share{})).value;
}

void judge(std::span<const PointPair> points, Share tolerance, SeriesChange& result) {
  const std::vector<Path> paths = paths_through(points);
  const Share scatter = scatter_of(points, paths);
  const Shift shift = shift_of(points, scatter);
  const auto losses = evidence_of(points, Sign::loss, tolerance, scatter);
  const auto gains = evidence_of(points, Sign::gain, tolerance, scatter);
  // Chance has no direction. A single stray tells little about their rate, so it is not counted.
  const double one_point = 1 / static_cast<double>(points.size());
  const double stray =
      std::max(0.0, std::max(stray_share(losses, paths), stray_share(gains, paths)) - one_point);
  const int margin = region_margin(stray, points.size());
  const Region whole = region_of(points, paths.front());

  const auto clear_change = [&](Sign sign, const std::vector<Evidence>& evidence) {
    const double size = towards(sign, shift.median);
    if (size > (tolerance + shift.uncertainty).value &&
        size > std::max(shift.noise, points.front().noise ? unsteadiness(scatter, sign) : Share{}).value)
      return std::optional{whole};
    return find_region(points, paths, evidence, Evidence::clear, margin);
  };
  const auto possible_loss = [&] {
    if (towards(Sign::loss, shift.median) > std::max(tolerance - shift.uncertainty, tolerance / 2).value)
      return std::optional{whole};
    if (auto region = find_region(points, paths, losses, Evidence::within_noise, margin))
      return region;
    const auto worst = std::ranges::min_element(points, {}, &PointPair::change);
    return is_deep_loss(*worst, tolerance)
               ? std::optional{region_of(points, {static_cast<std::size_t>(worst - points.begin())})}
               : std::nullopt;
  };
  result.median_change = shift.median;
  for (const auto& [verdict, region] : {std::pair{Change::slower, clear_change(Sign::loss, losses)},
                                        std::pair{Change::inconclusive, possible_loss()},
                                        std::pair{Change::faster, clear_change(Sign::gain, gains)}}) {
    if (region) {
      result.verdict = verdict;
      result.region = region;
      return;
    }
  }
  result.strays = points.size() - static_cast<std::size_t>(std::ranges::count(losses, Evidence::none));
}

std::optional<MovedKnee> moved_knee(Points base, Points now) {
  const auto knee = [](Points series, Share threshold) {
    return saturation_of(series, threshold, std::nullopt);
  };
  const auto count = [](const Need& need) { return need.fewest_work_items.launch.work_items; };
  // The one surely saturates with fewer work-items than the other may.
  const auto is_earlier = [&](Points one, Points other) {
    const auto latest = knee(one, default_threshold + knee_margin).sure_need();
    return latest && count(*latest) < count(knee(other, default_threshold - knee_margin).least_need());
  };
  if (!is_earlier(base, now) && !is_earlier(now, base))
    return std::nullopt;
  return MovedKnee{count(knee(base, default_threshold).knee), count(knee(now, default_threshold).knee)};
}

SeriesChange change_of(MatchedSeries& matched, Share tolerance) {
  set_aside_lucky_points(matched.base);
  set_aside_lucky_points(matched.now);
  SeriesChange result{.source = matched.source,
                      .work = matched.work,
                      .per_wait = matched.per_wait,
                      .points = matched.points.size(),
                      .base_peak = peak_of(matched.base).bandwidth,
                      .new_peak = peak_of(matched.now).bandwidth,
                      .worst = std::ranges::min(matched.points, {}, &PointPair::change),
                      .knee = moved_knee(matched.base, matched.now)};
  judge(matched.points, tolerance, result);
  return result;
}

// A search, or a sweep of array sizes, has many series of a point or two; one of those is one noisy point.
void excuse_isolated(const Matching& matching, Share tolerance, std::vector<SeriesChange>& changes) {
  // Among fewer points than this, each is a large part of the evidence.
  constexpr std::size_t fewest_points_to_excuse_one = 20;
  // More of the thin series than this do not lose by chance.
  constexpr Share most_losing_by_chance{0.05};
  const auto thin = [](const SeriesChange& change) { return change.points < smallest_region; };
  const auto thin_loss = [&](const SeriesChange& change) {
    return thin(change) && change.verdict >= Change::inconclusive;
  };
  std::size_t points = 0;
  for (const SeriesChange& change : changes)
    points += change.points;
  const auto losses = static_cast<std::size_t>(std::ranges::count_if(changes, thin_loss));
  const auto candidates = static_cast<std::size_t>(std::ranges::count_if(changes, thin));
  if (points < fewest_points_to_excuse_one ||
      (losses >= smallest_region &&
       static_cast<double>(losses) >= most_losing_by_chance.value * static_cast<double>(candidates)))
    return;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (thin_loss(changes[i]) && std::ranges::none_of(matching.series[i].points, &PointPair::winner)) {
      // Two points that both lose are no accident, but too few for a region.
      const auto lost = [&](const PointPair& point) { return point.change().value < -tolerance.value; };
      const auto strays = static_cast<std::size_t>(std::ranges::count_if(matching.series[i].points, lost));
      changes[i].verdict =
          strays > 1 || is_deep_loss(changes[i].worst, tolerance) ? Change::inconclusive : Change::same;
      if (changes[i].verdict == Change::same) {
        changes[i].region.reset();
        changes[i].strays = strays;
      }
    }
  }
}

}  // namespace

Comparison compare_runs(std::span<const std::vector<Row>> baselines, std::span<const Row> now,
                        const Gate& gate) {
  const Share tolerance = gate.tolerance;
  Matching matching = match_points(baselines, now);
  Comparison comparison{static_cast<const Circumstances&>(matching), gate};
  comparison.compared = static_cast<std::size_t>(std::ranges::count(matching.lost, true, &LostPoint::was_ok));
  for (const auto& [variant, change_of_best, by_search] : matching.replaced)
    if (!by_search || change_of_best < Share{} - tolerance)
      comparison.replaced.push_back(variant);
  for (MatchedSeries& series : matching.series) {
    comparison.series.push_back(change_of(series, tolerance));
    comparison.noise_known |= series.points.front().noise.has_value();
    comparison.compared += series.points.size();
  }
  if (std::max(gate.baseline, gate.new_run) == Completion::unfinished || !comparison.replaced.empty() ||
      comparison.covers_too_little())
    comparison.verdict = Change::inconclusive;
  excuse_isolated(matching, tolerance, comparison.series);
  for (const SeriesChange& series : comparison.series)
    comparison.verdict = std::max(comparison.verdict, series.verdict);

  return comparison;
}

bool is_regression(const Comparison& comparison) {
  return comparison.verdict == Change::slower || std::ranges::any_of(comparison.lost, fails_gate);
}

}  // namespace clsweep
