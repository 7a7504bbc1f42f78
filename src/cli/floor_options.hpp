#pragma once

// The options that make `analyze` or `fleet` a health check.

#include <optional>

#include "analysis/findings/floors.hpp"
#include "base/command.hpp"

namespace clsweep {

inline Options floor_options() {
  return {{"min-gbps", "GBPS",
           "Exit 1 if a device's best figure from memory, for any kernel, is under this, or a point is wrong "
           "or failed; 4 if that cannot be told"},
          {"min-share", "PERCENT", "The same for its share of the pin bandwidth"}};
}

// Nothing if neither option is given.
inline std::optional<Floor> read_floor(const Arguments& arguments) {
  const Floor floor{std::optional<Gbps>{arguments.positive("min-gbps")}, arguments.percent("min-share")};
  return floor.rate || floor.share_of_pin ? std::optional{floor} : std::nullopt;
}

inline Outcome outcome_of(const std::optional<FloorVerdict>& verdict) {
  if (!verdict || verdict->status == FloorStatus::met)
    return Outcome::success;
  return verdict->status == FloorStatus::missed ? Outcome::finding : Outcome::undecided;
}

}  // namespace clsweep
