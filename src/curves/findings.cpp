#include "curves/findings.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace clsweep {
namespace {

// The pick that `rank` puts first among those that `eligible` admits.
template <class Eligible, class Rank>
std::optional<Pick> first_pick(SeriesSpan family, Eligible eligible, Rank rank) {
  std::optional<Pick> best;
  for (const Series& series : family)
    for (const Measured& point : series.points)
      if ((!point.set_aside || is_winner(point.flags)) && eligible(series, point) &&
          (!best || rank(point) < rank(best->point)))
        best = Pick{&series, point};
  return best;
}

enum class Searches { included, left_out };

Highlights highlights_of(SeriesSpan family, Share threshold, Searches searches = Searches::included) {
  const auto counts = [&](const Series& series, const Measured&) {
    return searches == Searches::included || series.kind == SeriesKind::curve;
  };
  const auto by_speed = [](const Measured& point) {
    return std::pair{point.flags.has(Flag::cached), -point.bandwidth.value};
  };
  const auto by_leanness = [](const Measured& point) {
    return std::tuple{!point.launch.groups, point.launch.groups, point.launch.work_items,
                      -point.bandwidth.value};
  };
  const auto flagged = [](Flag flag) {
    return [flag](const Series&, const Measured& point) { return point.flags.has(flag); };
  };
  const auto won_speed = first_pick(family, flagged(Flag::fastest), by_speed);
  const Pick fastest = first_pick(family, counts, by_speed).value();
  if (searches == Searches::included && won_speed &&
      won_speed->point.flags.has(Flag::cached) == fastest.point.flags.has(Flag::cached))
    for (const Series& series : family)
      if (series.work.array == won_speed->series->work.array)
        if (const auto won_leanness = first_pick({&series, 1}, flagged(Flag::leanest), by_leanness))
          return {family, *won_speed, *won_leanness, true};

  const Threshold enough{fastest.point.bandwidth * threshold.value, fastest.series->found.noise};
  const auto leanest_where = [&](const auto& is_enough) {
    const auto eligible = [&](const Series& series, const Measured& point) {
      return counts(series, point) &&
             point.flags.has(Flag::cached) == fastest.point.flags.has(Flag::cached) &&
             is_enough(point, series.found.noise);
    };
    return first_pick(family, eligible, by_leanness);
  };
  Highlights best{family, fastest, leanest_where([&](const Measured& point, const Noise&) {
                                     return reaches(point, enough.level);
                                   }).value(),
                  false};
  const Pick from = leanest_where(std::bind_front(&Threshold::may_be_reached, enough)).value();
  const auto to = leanest_where(std::bind_front(&Threshold::is_surely_reached, enough));
  if (!enough.noise_of_peak.is_slight() || !to || to->point.launch.groups != from.point.launch.groups)
    best.doubt = {Share{std::max(enough.noise_of_peak.scatter, from.series->found.noise.scatter)}, from.point,
                  to ? std::optional{to->point} : std::nullopt};
  return best;
}

}  // namespace

std::optional<Seconds> call_time(const Series& series, Gbps bandwidth) {
  if (!series.peak_time || call_method(series.work).empty())
    return std::nullopt;
  return *series.peak_time * (series.found.peak.bandwidth / bandwidth);
}

Findings::Findings(const RowList& rows, Share of_peak)
    : threshold(of_peak), series(group_series(rows, of_peak)) {
  std::map<DeviceKey, RowList> by_device;
  for (const Row* row : rows)
    by_device[row->source()].push_back(row);
  for (auto& [source, its_rows] : by_device) {
    DeviceFindings& device =
        devices.emplace_back(DeviceFindings{std::move(its_rows), series_of(series, source)});
    for (const SeriesSpan family : families_of(device.series))
      device.families.push_back(highlights_of(family, threshold));
    device.size_curves = size_curves(device.series);
    device.explanations = explain(device.series, device.size_curves);
    for (const Highlights& best : device.families) {
      if (!best.from_search)
        device.swept.push_back(best);
      else if (std::ranges::count(best.family, SeriesKind::curve, &Series::kind) > 0)
        device.swept.push_back(highlights_of(best.family, threshold, Searches::left_out));
    }
  }
}

}  // namespace clsweep
