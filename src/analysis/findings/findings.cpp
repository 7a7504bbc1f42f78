#include "analysis/findings/findings.hpp"

#include <functional>
#include <map>
#include <tuple>
#include <utility>

namespace clsweep {
namespace {

// The pick that `rank` puts first among those that `eligible` admits.
template <class Family, class Eligible, class Rank>
std::optional<Pick> first_pick(const Family& family, Eligible eligible, Rank rank) {
  std::optional<Pick> best;
  for (const Series& series : family)
    for (const Measured& point : series.points)
      if ((!point.set_aside || is_winner(point.flags)) && eligible(series, point) &&
          (!best || rank(point) < rank(best->point)))
        best = Pick{&series, point};
  return best;
}

auto by_speed(const Measured& point) {
  return std::pair{point.flags.has(Flag::cached), -point.bandwidth.value};
}

// Of equally few groups the fastest, as at a series' knee.
auto by_leanness(const Measured& point) {
  const Launch& launch = point.launch;
  return std::tuple{!launch.groups, launch.groups ? launch.groups->value : launch.work_items.value,
                    -point.bandwidth.value};
}

// Each length and way of timing has its own winners, and so has a first pass alone.
std::vector<Highlights> winners_of(SeriesSpan family) {
  std::map<WorkKey, std::vector<std::reference_wrapper<const Series>>> searches;
  for (const Series& series : family)
    searches[job_at_its_size(series.work)].emplace_back(series);
  std::vector<Highlights> winners;
  for (const auto& search : searches) {
    const auto winner = [&](Flag title, auto rank) {
      return first_pick(
          search.second, [&](const Series&, const Measured& point) { return point.flags.has(title); }, rank);
    };
    const auto fastest = winner(Flag::fastest, by_speed);
    if (const auto leanest = winner(Flag::leanest, by_leanness); fastest && leanest)
      winners.push_back({family, *fastest, *leanest, true});
  }
  return winners;
}

enum class Searches { included, left_out };

Highlights highlights_of(SeriesSpan family, Share threshold, Searches searches) {
  const auto counts = [&](const Series& series, const Measured&) {
    return searches == Searches::included || series.kind == SeriesKind::curve;
  };
  const Pick fastest = first_pick(family, counts, by_speed).value();
  const Threshold enough{fastest.point.bandwidth * threshold.value, fastest.series->found.noise};
  const auto leanest_where = [&](const auto& is_enough) {
    const auto eligible = [&](const Series& series, const Measured& point) {
      return counts(series, point) && is_finished(series.work) == is_finished(fastest.series->work) &&
             call_method(series.work) == call_method(fastest.series->work) &&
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
    device.size_curves = size_curves(device.series);
    device.explanations = explain(device.series, device.size_curves);
    for (const SeriesSpan family : families_of(device.series)) {
      const std::vector<Highlights> winners = winners_of(family);
      device.tuned.insert(device.tuned.end(), winners.begin(), winners.end());
      if (winners.empty() || std::ranges::count(family, SeriesKind::curve, &Series::kind) > 0)
        device.swept.push_back(
            highlights_of(family, threshold, winners.empty() ? Searches::included : Searches::left_out));
    }
  }
}

}  // namespace clsweep
