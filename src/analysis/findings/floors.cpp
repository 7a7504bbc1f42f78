#include "analysis/findings/floors.hpp"

#include <algorithm>
#include <cmath>

namespace clsweep {
namespace {

std::optional<FloorCause> shortfall(const RowCounts& counts, const std::optional<Pick>& best,
                                    const Floor& floor) {
  if (counts.by_status[Status::wrong] > 0)
    return FloorCause::wrong;
  if (counts.by_status[Status::failed] > 0)
    return FloorCause::failed;
  if (!best)
    return FloorCause::no_figure;
  const Series& series = *best->series;
  const Gbps needed = std::max(floor.rate.value_or(Gbps{}),
                               series.pin.value_or(Gbps{}) * floor.share_of_pin.value_or(Share{}).value);
  if (series.completion == Completion::unfinished)
    return FloorCause::unfinished;
  if (!reaches(best->point, needed))
    return FloorCause::too_slow;
  if (floor.share_of_pin && !series.pin)
    return FloorCause::pin_unknown;
  if (series.gap_between_runs > default_tolerance)
    return FloorCause::uneven_runs;
  if (!reaches(best->point, needed * std::exp(series.found.noise.luck_of_peak())))
    return FloorCause::noise;
  return std::nullopt;
}

}  // namespace

FloorStatus FloorCheck::status() const {
  if (cause == FloorCause::wrong || cause == FloorCause::failed || cause == FloorCause::too_slow)
    return FloorStatus::missed;
  return cause ? FloorStatus::unknown : FloorStatus::met;
}

FloorVerdict hold_to_floor(const Findings& findings, const Floor& floor, Completion completion) {
  FloorVerdict verdict{floor};
  if (findings.devices.empty() || completion == Completion::unfinished)
    verdict.status = FloorStatus::unknown;
  for (const DeviceFindings& device : findings.devices) {
    // A floor is for what the memory can give, which a pattern is not meant to reach.
    const auto is_plain = [](const Row* row) { return !has_pattern(row->work()); };
    auto series =
        by_work(those_of(list_of(device.series), [](const Series& one) { return !has_pattern(one.work); }),
                kernel_of);
    const auto kernels = grouped_by(device.rows, [](const Row* row) { return kernel_of(row->work()); });
    for (const auto& [kernel, rows] : kernels) {
      const RowCounts counts = count_rows(rows);
      const auto best = fastest_of(series[kernel], from_memory);
      auto cause = shortfall(counts, best, floor);
      if (cause == FloorCause::no_figure && std::ranges::none_of(rows, is_plain)) {
        if (std::ranges::any_of(device.rows, is_plain))
          continue;
        cause = FloorCause::only_patterns;
      }
      verdict.checks.push_back(
          {device.source(), kernel, best ? std::optional{best->point.bandwidth} : std::nullopt,
           best ? best->pin_share() : std::nullopt, counts.by_status[Status::failed], cause});
      verdict.status = std::max(verdict.status, verdict.checks.back().status());
    }
  }
  return verdict;
}

void add_broken_rows(FloorVerdict& verdict, std::string_view command, const RowList& rows) {
  const auto figures = grouped_by(rows, [](const Row* row) {
    return std::pair{row->source(), row->work().kernel};
  });
  for (const auto& [figure, its_rows] : figures) {
    const RowCounts counts = count_rows(its_rows);
    const FloorCheck check{.source = figure.first,
                           .kernel = {.kernel = std::string{command} + " " + figure.second},
                           .failed_points = counts.by_status[Status::failed],
                           .cause = shortfall(counts, std::nullopt, verdict.floor)};
    if (check.status() == FloorStatus::missed) {
      verdict.checks.push_back(check);
      verdict.status = FloorStatus::missed;
    }
  }
}

}  // namespace clsweep
