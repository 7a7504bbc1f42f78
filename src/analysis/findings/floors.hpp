#pragma once

// The least that a healthy device must give, whatever its neighbours do.

#include "analysis/findings/findings.hpp"
#include "base/command.hpp"

namespace clsweep {

struct Floor {
  std::optional<Gbps> rate;
  std::optional<Share> share_of_pin;
};

Options floor_options();
// Nothing if neither option is given.
std::optional<Floor> read_floor(const Arguments& arguments);

// From the best outcome for a gate to the worst.
enum class FloorStatus { met, unknown, missed };
constexpr auto names_of(FloorStatus) {
  return std::to_array<std::string_view>({"met", "unknown", "missed"});
}

// One kernel on one device.
struct FloorCheck {
  DeviceKey source;
  std::string kernel;
  FloorStatus status = FloorStatus::unknown;
  std::optional<Gbps> best;  // From memory.
  std::optional<Share> share_of_pin;
  std::string reason;  // Unless it is met.
};

struct FloorVerdict {
  Floor floor;
  std::vector<FloorCheck> checks;
  FloorStatus status = FloorStatus::met;
};

// `completion` is that of all runs, since one that did not finish may have left no row.
FloorVerdict hold_to_floor(const Findings& findings, const Floor& floor, Completion completion);

Outcome outcome_of(const std::optional<FloorVerdict>& verdict);

}  // namespace clsweep
