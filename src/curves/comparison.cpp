#include "curves/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/statistics.hpp"
#include "point/saturation.hpp"

namespace clsweep {
namespace {

constexpr int smallest_region = 3;
constexpr double false_alarm_rate = 0.002;  // Of a region, in one series.
constexpr double scatter_sigmas = 3;
// A knee has moved only if it also does so when the threshold is this much higher or lower.
constexpr Share knee_margin{0.015};

enum class Sign { loss = -1, gain = 1 };

double towards(Sign sign, Share change) {
  return change.value * static_cast<int>(sign);
}

std::vector<Evidence> evidence_of(std::span<const PointPair> points, Sign sign, Share tolerance,
                                  Share scatter) {
  std::vector<Evidence> evidence;
  for (const PointPair& point : points) {
    const double size = towards(sign, point.change());
    const Share noise = point.noise ? std::max(*point.noise, scatter * scatter_sigmas) : Share{};
    const Evidence beyond = size > noise.value ? Evidence::clear : Evidence::within_noise;
    evidence.push_back(size > tolerance.value ? beyond : Evidence::none);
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
    if (size > (tolerance + shift.uncertainty).value && size > shift.noise.value)
      return std::optional{whole};
    return find_region(points, paths, evidence, Evidence::clear, margin);
  };
  const auto possible_loss = [&] {
    if (towards(Sign::loss, shift.median) > std::max(tolerance - shift.uncertainty, tolerance / 2).value)
      return std::optional{whole};
    return find_region(points, paths, losses, Evidence::within_noise, margin);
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
    return need_for(series, peak_of(series).bandwidth * threshold.value)
        .value()
        .fewest_work_items.launch.work_items;
  };
  const Share low = default_threshold - knee_margin;
  const Share high = default_threshold + knee_margin;
  if (knee(now, low) <= knee(base, high) && knee(base, low) <= knee(now, high))
    return std::nullopt;
  return MovedKnee{knee(base, default_threshold), knee(now, default_threshold)};
}

SeriesChange change_of(const MatchedSeries& matched, Share tolerance) {
  std::vector<Measured> base;
  std::vector<Measured> now;
  for (const PointPair& point : matched.points) {
    base.push_back({.launch = point.launch, .bandwidth = point.base});
    now.push_back({.launch = point.launch, .bandwidth = point.now});
  }
  SeriesChange result{.source = matched.source,
                      .work = matched.work,
                      .per_wait = matched.per_wait,
                      .points = matched.points.size(),
                      .base_peak = peak_of(base).bandwidth,
                      .new_peak = peak_of(now).bandwidth,
                      .worst = std::ranges::min(matched.points, {}, &PointPair::change),
                      .knee = moved_knee(base, now)};
  judge(matched.points, tolerance, result);
  return result;
}

// A search, or a sweep of array sizes, has many series of a point or two; one of those is one noisy point.
void excuse_isolated(const Matching& matching, Share tolerance, std::vector<SeriesChange>& changes) {
  constexpr std::size_t many_points = 20;
  constexpr std::size_t one_in = 20;
  const auto thin = [](const SeriesChange& change) { return change.points < smallest_region; };
  const auto thin_loss = [&](const SeriesChange& change) {
    return thin(change) && change.verdict >= Change::inconclusive;
  };
  std::size_t points = 0;
  for (const SeriesChange& change : changes)
    points += change.points;
  const auto losses = static_cast<std::size_t>(std::ranges::count_if(changes, thin_loss));
  const auto candidates = static_cast<std::size_t>(std::ranges::count_if(changes, thin));
  if (points < many_points || (losses >= smallest_region && losses * one_in >= candidates))
    return;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (thin_loss(changes[i]) && std::ranges::none_of(matching.series[i].points, &PointPair::winner)) {
      // Two points that both lose are no accident, but too few for a region.
      const auto lost = [&](const PointPair& point) { return point.change().value < -tolerance.value; };
      const auto strays = static_cast<std::size_t>(std::ranges::count_if(matching.series[i].points, lost));
      changes[i].verdict = strays > 1 ? Change::inconclusive : Change::same;
      if (changes[i].verdict == Change::same) {
        changes[i].region.reset();
        changes[i].strays = strays;
      }
    }
  }
}

}  // namespace

Comparison compare_runs(std::span<const std::vector<Row>> baselines, std::span<const Row> now,
                        Share tolerance, Completion completion) {
  Matching matching = match_points(baselines, now);
  Comparison comparison{.tolerance = tolerance,
                        .verdict = completion == Completion::finished ? Change::same : Change::inconclusive,
                        .completion = completion,
                        .only_in_base = matching.only_in_base,
                        .only_in_new = matching.only_in_new};
  for (const MatchedSeries& series : matching.series) {
    comparison.series.push_back(change_of(series, tolerance));
    comparison.noise_known |= series.points.front().noise.has_value();
  }
  excuse_isolated(matching, tolerance, comparison.series);
  for (const SeriesChange& series : comparison.series)
    comparison.verdict = std::max(comparison.verdict, series.verdict);
  comparison.lost = std::move(matching.lost);
  return comparison;
}

bool is_regression(const Comparison& comparison) {
  return comparison.verdict == Change::slower || std::ranges::any_of(comparison.lost, fails_gate);
}

}  // namespace clsweep
