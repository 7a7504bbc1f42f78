#include "analysis/findings/findings.hpp"

#include <algorithm>
#include <utility>

namespace clsweep {
namespace {

// Each length and way of timing has its own winners, and so has a first pass alone.
std::vector<SearchWinners> winners_of(SeriesSpan family) {
  const auto flagged = [](Flag title) {
    return [title](const Series&, const Measured& point) { return point.flags.has(title); };
  };
  std::vector<SearchWinners> winners;
  for (const auto& [job, rivals] : by_work(list_of(family), job_at_its_size)) {
    const auto fastest = fastest_of(rivals, flagged(Flag::fastest));
    const auto leanest = leanest_of(rivals, flagged(Flag::leanest));
    if (fastest && leanest)
      winners.push_back(
          {family, *fastest, *leanest,
           fewest_work_items(rivals, fastest->point.bandwidth * fastest->series->found.threshold.value)});
  }
  return winners;
}

DeviceFindings device_findings(RowList rows, SeriesSpan series, Share threshold) {
  DeviceFindings device{.threshold = threshold,
                        .rows = std::move(rows),
                        .series = series,
                        .headlines = headlines_of(series),
                        .size_curves = size_curves(series),
                        .timing = timing_notes(list_of(series))};
  std::erase_if(device.headlines, [](const Headline& one) { return has_pattern(one.job); });
  device.explanations = explain(series, device.size_curves);
  device.counts = count_rows(device.rows);
  add_conditions(device.headlines, device.rows);
  for (const SeriesSpan family : families_of(series))
    append_to(device.tuned, winners_of(family));
  const auto widest = std::ranges::max_element(series, {}, &Series::gap_between_runs);
  if (widest != series.end() && widest->gap_between_runs > default_tolerance)
    device.uneven_runs = &*widest;
  return device;
}

}  // namespace

std::map<RowPurpose, RowList> DeviceFindings::rows_by_purpose() const {
  std::map<WorkKey, RowPurpose> swept;
  for (const Series* one : of_kind(series, SeriesKind::sweep))
    swept[one->work] = explanation_of(*one).is_only_a_size ? RowPurpose::scan : RowPurpose::curve;
  const auto trails = set_of(of_kind(series, SeriesKind::search), &Series::work);
  return grouped_by(rows, [&](const Row* row) {
    const Searched searched = row->series->searched;
    const auto sweep = swept.find(row->work());
    if (searched == Searched::yes ||
        (searched == Searched::perhaps && (trails.contains(row->work()) || sweep == swept.end())))
      return RowPurpose::search;
    return sweep == swept.end() ? RowPurpose::curve : sweep->second;
  });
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
