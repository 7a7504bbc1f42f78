#include "analyze/highlights.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace clsweep::analyze {
namespace {

// The pick that `rank` puts first among those that `eligible` admits.
template <class Eligible, class Rank>
std::optional<Pick> first_pick(std::span<const Series> family, Eligible eligible, Rank rank) {
  std::optional<Pick> best;
  for (const Series& series : family)
    for (const Measured& point : series.points)
      if (eligible(point) && (!best || rank(point) < rank(best->point)))
        best = Pick{&series, point};
  return best;
}

}  // namespace

Highlights highlights_of(std::span<const Series> family, Share threshold) {
  const auto by_speed = [](const Measured& point) {
    return std::pair{point.flags.has(Flag::cached), -point.bandwidth.value};
  };
  const auto by_leanness = [](const Measured& point) {
    return std::tuple{!point.launch.groups, point.launch.groups, point.launch.work_items,
                      -point.bandwidth.value};
  };
  const auto flagged = [](Flag flag) {
    return [flag](const Measured& point) { return point.flags.has(flag); };
  };
  const auto won_speed = first_pick(family, flagged(Flag::fastest), by_speed);
  const auto won_leanness = first_pick(family, flagged(Flag::leanest), by_leanness);
  if (won_speed && won_leanness)
    return {*won_speed, *won_leanness, true};

  const Pick fastest = first_pick(
                           family, [](const Measured&) { return true; }, by_speed)
                           .value();
  const auto saturates = [&](const Measured& point) {
    return reaches(point, fastest.point.bandwidth * threshold.value) &&
           point.flags.has(Flag::cached) == fastest.point.flags.has(Flag::cached);
  };
  return {fastest, first_pick(family, saturates, by_leanness).value(), false};
}

bool is_search(std::span<const Series> family) {
  // A search that was interrupted has no winners.
  constexpr std::size_t most_variants_of_a_sweep = 32;
  std::map<std::optional<Bytes>, std::size_t> variants;
  return std::ranges::any_of(family, [&](const Series& series) {
    return has_flag(series, Flag::fastest) ||
           (!is_full_curve(series) && ++variants[series.work.array] > most_variants_of_a_sweep);
  });
}

bool is_full_curve(const Series& series) {
  constexpr std::size_t fewest_points = 40;
  return series.points.size() >= fewest_points;
}

}  // namespace clsweep::analyze
