#include "analysis/findings/findings.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace clsweep {
namespace {

Highlights highlights_of(SeriesSpan family, const SeriesList& rivals) {
  const Pick fastest = fastest_of(rivals).value();
  const Saturation& found = fastest.series->found;
  const Threshold enough{fastest.point.bandwidth * found.threshold.value, found.noise};
  const auto leanest_where = [&](const auto& is_enough) {
    return leanest_of(rivals, [&](const Series& series, const Measured& point) {
      return is_finished(series.work) == is_finished(fastest.series->work) &&
             call_method(series.work) == call_method(fastest.series->work) &&
             point.flags.has(Flag::cached) == fastest.point.flags.has(Flag::cached) &&
             is_enough(point, series.found.noise);
    });
  };
  const auto as_measured = [&](const Measured& point, const Noise&) { return reaches(point, enough.level); };
  Highlights best{family, fastest, leanest_where(as_measured).value(), false};
  const Pick from = leanest_where(std::bind_front(&Threshold::may_be_reached, enough)).value();
  const auto to = leanest_where(std::bind_front(&Threshold::is_surely_reached, enough));
  if (!found.noise.is_slight() || !to || to->point.launch.groups != from.point.launch.groups)
    best.doubt = {Share{std::max(found.noise.scatter, from.series->found.noise.scatter)}, from.point,
                  to ? std::optional{to->point} : std::nullopt};
  return best;
}

// Each length and way of timing has its own winners, and so has a first pass alone.
std::vector<Highlights> winners_of(SeriesSpan family) {
  const auto flagged = [](Flag title) {
    return [title](const Series&, const Measured& point) { return point.flags.has(title); };
  };
  std::vector<Highlights> winners;
  for (const auto& [job, rivals] : by_work(list_of(family), job_at_its_size)) {
    const auto fastest = fastest_of(rivals, flagged(Flag::fastest));
    const auto leanest = leanest_of(rivals, flagged(Flag::leanest));
    if (fastest && leanest)
      winners.push_back(
          {family, *fastest, *leanest, true, std::nullopt,
           fewest_work_items(rivals, fastest->point.bandwidth * fastest->series->found.threshold.value)});
  }
  return winners;
}

DeviceFindings device_findings(RowList rows, SeriesSpan series, Share threshold) {
  DeviceFindings device{.threshold = threshold,
                        .rows = std::move(rows),
                        .series = series,
                        .size_curves = size_curves(series),
                        .timing = timing_notes(series)};
  device.explanations = explain(series, device.size_curves);
  device.counts = count_rows(device.rows);
  for (const SeriesSpan family : families_of(series)) {
    const std::vector<Highlights> winners = winners_of(family);
    append_to(device.tuned, winners);
    const SeriesList rivals = winners.empty() ? list_of(family) : of_kind(family, SeriesKind::sweep);
    if (!rivals.empty())
      device.swept.push_back(highlights_of(family, rivals));
  }
  const auto widest = std::ranges::max_element(series, {}, &Series::gap_between_runs);
  if (widest != series.end() && widest->gap_between_runs > default_tolerance)
    device.uneven_runs = &*widest;
  return device;
}

}  // namespace

std::optional<Measured> Highlights::slowest_shape() const {
  const Series& series = *fastest.series;
  if (!series.varies_only_shape() || series.points.size() == 1)
    return std::nullopt;
  return std::ranges::min(series.points, {}, &Measured::bandwidth);
}

const Row& DeviceFindings::row_of(const Pick& winner, Flag title) const {
  return **std::ranges::find_if(rows, [&](const Row* row) {
    return row->bandwidth && row->flags.has(title) && row->launch == winner.point.launch &&
           row->work() == winner.series->work;
  });
}

Findings::Findings(const RowList& rows, Share of_peak)
    : threshold(of_peak), drawn(group_series(rows, of_peak)), series(proven_series(drawn)) {
  for (auto& [source, its_rows] : grouped_by(rows, &Row::source))
    devices.push_back(device_findings(std::move(its_rows), series_of(series, source), threshold));
}

}  // namespace clsweep
