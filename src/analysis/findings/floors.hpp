#pragma once

// The least that a healthy device must give, whatever its neighbours do.

#include "analysis/findings/findings.hpp"

namespace clsweep {

struct Floor {
  std::optional<Gbps> rate;
  std::optional<Share> share_of_pin;
};

// From the best outcome for a gate to the worst.
enum class FloorStatus { met, unknown, missed };
constexpr auto names_of(FloorStatus) {
  return std::to_array<std::string_view>({"met", "unknown", "missed"});
}

// Why a check is not met. The first that applies.
enum class FloorCause {
  wrong,
  failed,
  no_figure,
  unfinished,
  too_slow,
  pin_unknown,
  uneven_runs,
  noise,
  only_patterns
};
constexpr auto names_of(FloorCause) {
  return std::to_array<std::string_view>({"wrong", "failed", "no_figure", "unfinished", "too_slow",
                                          "pin_unknown", "uneven_runs", "noise", "only_patterns"});
}

// One kernel on one device.
struct FloorCheck {
  DeviceKey source;
  WorkKey kernel;
  std::optional<Gbps> best;  // From memory.
  std::optional<Share> share_of_pin;
  std::size_t failed_points = 0;
  std::optional<FloorCause> cause;

  [[nodiscard]] FloorStatus status() const;
};

struct FloorVerdict {
  Floor floor;
  std::vector<FloorCheck> checks;
  FloorStatus status = FloorStatus::met;
};

// `completion` is that of all runs, since one that did not finish may have left no row.
FloorVerdict hold_to_floor(const Findings& findings, const Floor& floor, Completion completion);

// The figures of another command have no floor, but a device that gives a wrong result there, or fails, is
// not healthy.
void add_broken_rows(FloorVerdict& verdict, std::string_view command, const RowList& rows);

}  // namespace clsweep
