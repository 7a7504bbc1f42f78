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

// A sweep's curve, even among the trail of a search.
bool is_full_curve(const Series& series) {
  constexpr std::size_t fewest_points_a_size = 8;
  const std::vector<GroupSize> sizes = group_sizes_of(series);
  return sizes.size() > 1 && std::ranges::all_of(sizes, [&](GroupSize size) {
           return points_of_size(series, size).size() >= fewest_points_a_size;
         });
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
  const Pick fastest = first_pick(
                           family, [](const Measured&) { return true; }, by_speed)
                           .value();
  if (won_speed && won_speed->point.flags.has(Flag::cached) == fastest.point.flags.has(Flag::cached))
    for (const Series& series : family)
      if (series.work.array == won_speed->series->work.array)
        if (const auto won_leanness = first_pick({&series, 1}, flagged(Flag::leanest), by_leanness))
          return {*won_speed, *won_leanness, true};

  const auto saturates = [&](const Measured& point) {
    return reaches(point, fastest.point.bandwidth * threshold.value) &&
           point.flags.has(Flag::cached) == fastest.point.flags.has(Flag::cached);
  };
  return {fastest, first_pick(family, saturates, by_leanness).value(), false};
}

std::set<const Series*> search_trail(std::span<const Series> family) {
  // A search that was interrupted has no winners.
  constexpr std::size_t most_variants_of_a_sweep = 32;
  std::map<std::optional<Bytes>, std::vector<const Series*>> thin;
  std::set<std::optional<Bytes>> won;
  for (const Series& series : family) {
    if (!is_full_curve(series))
      thin[series.work.array].push_back(&series);
    if (has_flag(series, Flag::fastest))
      won.insert(series.work.array);
  }
  std::set<const Series*> trail;
  for (const auto& [array, members] : thin)
    if (won.contains(array) || members.size() > most_variants_of_a_sweep)
      trail.insert(members.begin(), members.end());
  return trail;
}

}  // namespace clsweep::analyze
