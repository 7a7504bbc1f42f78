#include "analysis/compare/comparison.hpp"

#include <algorithm>
#include <cmath>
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
  std::vector<double> changes;
  std::vector<double> noises;
  for (const PointPair& point : points) {
    changes.push_back(point.change().value);
    noises.push_back(point.noise.value_or(Share{}).value);
  }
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
    const Saturation high = knee(one, default_threshold + knee_margin);
    const Saturation low = knee(other, default_threshold - knee_margin);
    const auto latest = high.knee_range ? high.knee_range->to : high.knee;
    return latest && count(*latest) < count(low.knee_range ? low.knee_range->from : low.knee);
  };
  if (!peak_of(base).is_proven() || !peak_of(now).is_proven() ||
      (!is_earlier(base, now) && !is_earlier(now, base)))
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
  Comparison comparison{matching, gate};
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
