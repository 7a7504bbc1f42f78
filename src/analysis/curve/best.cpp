#include "analysis/curve/best.hpp"

#include <set>
#include <tuple>
#include <utility>

namespace clsweep {
namespace {

template <class Rank>
std::optional<Pick> first_by(const SeriesList& all, const PointFilter& admits, Rank rank) {
  std::optional<Pick> best;
  for (const Series* series : all)
    for (const Measured& point : series->points)
      if ((!point.set_aside || is_winner(point.flags)) && (!best || rank(point) < rank(best->point)) &&
          admits(*series, point))
        best = Pick{series, point};
  return best;
}

}  // namespace

std::optional<Share> Pick::pin_share() const {
  if (!series->pin || point.flags.has(Flag::cached))
    return std::nullopt;
  return Share{point.bandwidth / *series->pin};
}

std::optional<Seconds> Pick::call_time() const {
  if (!series->peak_time || call_method(series->work).empty())
    return std::nullopt;
  return *series->peak_time * (series->peak() / point.bandwidth);
}

std::optional<Pick> fastest_of(const SeriesList& series, const PointFilter& admits) {
  std::set<WorkKey> won;
  for (const Series* one : series)
    if (has_flag(*one, Flag::fastest))
      won.insert(job_at_its_size(one->work));
  const auto counts = [&](const Series& one, const Measured& point) {
    const bool is_mere_sample = one.kind == SeriesKind::search && !point.flags.has(Flag::fastest) &&
                                won.contains(job_at_its_size(one.work));
    return !is_mere_sample && admits(one, point);
  };
  return first_by(series, counts, [](const Measured& point) {
    return std::pair{point.flags.has(Flag::cached), -point.bandwidth.value};
  });
}

std::optional<Pick> leanest_of(const SeriesList& series, const PointFilter& admits, LaunchCount count) {
  return first_by(series, admits, [count](const Measured& point) {
    const bool by_groups = count == LaunchCount::workgroups && point.launch.groups;
    return std::tuple{!by_groups, by_groups ? point.launch.groups->value : point.launch.work_items.value,
                      -point.bandwidth.value};
  });
}

std::optional<Pick> fewest_work_items(const SeriesList& series, Gbps to_reach) {
  std::optional<Pick> fewest;
  for (const Series* one : series)
    if (const auto need = need_for(one->points, to_reach);
        need && (!fewest || need->fewest_work_items.launch < fewest->point.launch))
      fewest = {one, need->fewest_work_items};
  return fewest;
}

}  // namespace clsweep
