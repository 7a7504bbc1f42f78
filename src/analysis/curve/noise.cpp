#include "analysis/curve/noise.hpp"

#include <tuple>

#include "base/statistics.hpp"

namespace clsweep {
namespace {

constexpr double slight_scatter = 0.015;  // The H100's and H200's curves have up to 1%.
constexpr double slight_spike = 0.05;
constexpr std::size_t fewest_residuals = 8;
constexpr Share upper_part{0.7};  // Of the peak. Below it a curve bends, and is often quieter.

double along(const Measured& before, const Measured& point, const Measured& after) {
  return std::log(point.launch.work_items / before.launch.work_items) /
         std::log(after.launch.work_items / before.launch.work_items);
}

// Scaled to the deviation of one point.
double residual(const Measured& before, const Measured& point, const Measured& after) {
  const double share = along(before, point, after);
  return above_chord(before, point, after) / std::hypot(1, share, 1 - share);
}

// A lone point just past another, like 265 groups between 264 and 512, is there to show a cliff.
SomePoints without_edge_probes(const SomePoints& curve) {
  SomePoints rest;
  rest.reserve(curve.size());
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const auto step_to = [&](std::size_t next) {
      return curve[next].get().launch.work_items / curve[next - 1].get().launch.work_items;
    };
    if (i == 0 || i + 1 == curve.size() || step_to(i) > 1.02 || step_to(i + 1) < 1.5)
      rest.push_back(curve[i]);
  }
  return rest;
}

// A curve's own bend lifts points above that line, and noise goes both ways. So the points below it set a
// limit.
double scatter_in(std::vector<double> residuals) {
  constexpr double normal_quartile = 0.6745;
  const auto quartile = residuals.begin() + std::ssize(residuals) / 4;
  std::ranges::nth_element(residuals, quartile);
  const double from_below = std::max(0.0, -*quartile);
  std::ranges::transform(residuals, residuals.begin(), [](double value) { return std::abs(value); });
  return std::min(stats::median(residuals), 3 * from_below) / normal_quartile;
}

// Launches of equal work-items were measured at different times, so the noise is no more than their distance.
std::optional<double> scatter_of_twins(Points points, Gbps least) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < points.size(); ++i)
    if (points[i].launch.work_items == points[i - 1].launch.work_items &&
        std::max(points[i].bandwidth, points[i - 1].bandwidth) >= least)
      gaps.push_back(std::abs(log_ratio(points[i], points[i - 1])));
  return gaps.size() < fewest_residuals ? std::nullopt : std::optional{stats::median(gaps)};
}

}  // namespace

double above_chord(const Measured& before, const Measured& point, const Measured& after) {
  return log_ratio(point, before) - along(before, point, after) * log_ratio(after, before);
}

std::vector<SomePoints> curves_by_group_size(Points points) {
  std::vector<SomePoints> curves;
  for (auto& [size, curve] : points_by_size(points))
    curves.push_back(std::move(curve));
  if (curves.empty())
    curves.push_back(best_by_work_items(points));
  return curves;
}

bool Noise::is_slight() const {
  return scatter <= slight_scatter && spike <= slight_spike;
}

double Noise::margin() const {
  return is_slight() ? 0 : 2 * scatter;
}

double Noise::luck_of_peak() const {
  constexpr double best_of_many = 2.5;  // The largest of 50 to 100 normal deviates.
  return is_slight() ? 0 : std::max(best_of_many * scatter, spike);
}

Noise noise_of(Points points, Gbps peak) {
  Noise noise;
  std::vector<double> all;
  std::vector<double> upper;
  all.reserve(points.size());
  upper.reserve(points.size());
  for (const SomePoints& whole : curves_by_group_size(points)) {
    const SomePoints curve = without_edge_probes(whole);
    for (std::size_t i = 1; i + 1 < curve.size(); ++i) {
      const auto& [before, point, after] = std::tie(curve[i - 1].get(), curve[i].get(), curve[i + 1].get());
      if (before.launch.work_items == after.launch.work_items)
        continue;
      all.push_back(residual(before, point, after));
      if (std::min(before.bandwidth, after.bandwidth) >= peak * upper_part.value)
        upper.push_back(all.back());
      // Bandwidth grows no faster than the count.
      const double over_before =
          log_ratio(point, before) - std::log(point.launch.work_items / before.launch.work_items);
      noise.spike = std::max(noise.spike, std::min(over_before, log_ratio(point, after)));
    }
  }
  noise.is_known = all.size() * 2 >= fewest_residuals;
  if (all.size() >= fewest_residuals)
    noise.scatter = scatter_in(std::move(upper.size() >= fewest_residuals ? upper : all));
  // Waves make a saw of a curve, with its teeth at the same work-items in every size.
  if (const auto twins = scatter_of_twins(points, peak / 2); twins && *twins < noise.scatter / 4)
    noise.scatter = *twins;
  std::vector<double> half_widths;
  for (const Measured& point : points)
    if (point.interval && point.bandwidth >= peak * upper_part.value)
      half_widths.push_back((point.interval->high - point.interval->low) / point.bandwidth / 2);
  constexpr double deviations_in_half_width = 1.645;  // Of a 90% interval.
  if (!half_widths.empty())
    noise.scatter = std::max(noise.scatter, stats::median(half_widths) / deviations_in_half_width);
  noise.is_known |= !half_widths.empty();
  return noise;
}

Interval bounds_of(const Measured& point, const Noise& noise) {
  Interval bounds{point.bandwidth * std::exp(-noise.margin()), point.bandwidth * std::exp(noise.margin())};
  if (point.interval && (!noise.is_slight() || point.flags.has(Flag::noisy)))
    bounds = {std::min(bounds.low, point.interval->low), std::max(bounds.high, point.interval->high)};
  return bounds;
}

}  // namespace clsweep
