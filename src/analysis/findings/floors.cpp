#include "analysis/findings/floors.hpp"

#include <fmt/format.h>

namespace clsweep {
namespace {

FloorCheck check_kernel(const DeviceFindings& device, const std::string& kernel, const Floor& floor) {
  FloorCheck check{device.source(), kernel};
  const auto with = [&](FloorStatus status, std::string reason) {
    check.status = status;
    check.reason = std::move(reason);
    return check;
  };
  std::optional<Pick> best;
  for (const Series& series : device.series)
    for (const Measured& point : series.points)
      if (series.work.kernel == kernel && !point.set_aside && !is_not_memory(point.flags) &&
          (!best || point.bandwidth > best->point.bandwidth))
        best = Pick{&series, point};
  if (best)
    check.best = best->point.bandwidth;
  if (std::ranges::any_of(device.rows, [&](const Row* row) {
        return row->status == Status::wrong && row->work().kernel == kernel;
      }))
    return with(FloorStatus::missed, "it gave a wrong result");
  if (!best)
    return with(FloorStatus::unknown, "it has no figure from memory");
  const Series& series = *best->series;
  if (series.pin)
    check.share_of_pin = Share{*check.best / *series.pin};
  const Gbps needed = std::max(floor.rate.value_or(Gbps{}),
                               series.pin.value_or(Gbps{}) * floor.share_of_pin.value_or(Share{}).value);
  const std::string figure =
      fmt::format("its best is {} GB/s{}", gbps_text(*check.best),
                  series.pin ? fmt::format(", {} of pin", percent_text(*check.share_of_pin)) : "");
  if (series.completion == Completion::unfinished)
    return with(FloorStatus::unknown, "its run did not finish");
  if (!reaches(best->point, needed))
    return with(FloorStatus::missed, figure);
  if (floor.share_of_pin && !series.pin)
    return with(FloorStatus::unknown, "its pin bandwidth is not known; measure with --pin-bandwidth");
  if (series.gap_between_runs > default_tolerance)
    return with(FloorStatus::unknown, "the files hold several runs of it that differ; give one");
  if (!reaches(best->point, needed * std::exp(series.found.noise.luck_of_peak())))
    return with(FloorStatus::unknown, figure + ", which noise may have lifted over the floor");
  return with(FloorStatus::met, "");
}

}  // namespace

Options floor_options() {
  return {{"min-gbps", "GBPS",
           "Exit 1 if a device's best figure from memory, for any kernel, is under this; 4 if that cannot be "
           "told"},
          {"min-share", "PERCENT", "The same for its share of the pin bandwidth"}};
}

std::optional<Floor> read_floor(const Arguments& arguments) {
  const Floor floor{std::optional<Gbps>{arguments.positive("min-gbps")}, arguments.percent("min-share")};
  return floor.rate || floor.share_of_pin ? std::optional{floor} : std::nullopt;
}

FloorVerdict hold_to_floor(const Findings& findings, const Floor& floor, Completion completion) {
  FloorVerdict verdict{floor};
  if (findings.devices.empty() || completion == Completion::unfinished)
    verdict.status = FloorStatus::unknown;
  for (const DeviceFindings& device : findings.devices) {
    std::set<std::string> kernels;
    for (const Row* row : device.rows)
      kernels.insert(row->work().kernel);
    for (const std::string& kernel : kernels)
      verdict.status =
          std::max(verdict.status, verdict.checks.emplace_back(check_kernel(device, kernel, floor)).status);
  }
  return verdict;
}

Outcome outcome_of(const std::optional<FloorVerdict>& verdict) {
  if (!verdict || verdict->status == FloorStatus::met)
    return Outcome::success;
  return verdict->status == FloorStatus::missed ? Outcome::finding : Outcome::undecided;
}

}  // namespace clsweep
