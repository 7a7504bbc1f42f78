#pragma once

#include <optional>
#include <string>
#include <vector>

#include "point/point.hpp"
#include "point/row.hpp"

namespace clsweep {

struct Timing {
  Bytes bytes_per_launch;
  std::vector<Seconds> samples;
  Seconds typical{};
  Gbps bandwidth;
  std::optional<Interval> interval;
  Timer timer = Timer::event;
  Share of_array{1};  // What one launch covers.
};

// Why a point was skipped: it is ruled out before any launch, the driver refuses it, or a call would be too
// long to repeat. Files do not record it.
enum class SkipCause { impossible, refused, too_long };

// The calls for which another launch of a program's kernel has been shown to compute the same. The last is a
// change to the program: only the fold of its partial results stays the same.
enum class HoldsFor { every_call, these_arguments, if_folded };
constexpr auto names_of(HoldsFor) {
  return std::to_array<std::string_view>({"every_call", "these_arguments", "if_folded"});
}

// What came of one point.
struct Measurement {
  Point point;
  Method method = Method::window;
  Status status = Status::ok;
  std::optional<Timing> timing;  // Present exactly when the status is ok.
  Flags flags;
  std::string note;
  Yardstick yardstick;  // Only for a search's winners.
  Resources resources;
  std::optional<SkipCause> skip_cause;
  std::optional<HoldsFor> holds_for;  // Files do not record it.

  [[nodiscard]] std::optional<Gbps> bandwidth() const {
    return timing ? std::optional{timing->bandwidth} : std::nullopt;
  }
  // The same of a launch that may be advised.
  [[nodiscard]] std::optional<Gbps> score() const {
    return flags.has(Flag::unproven) ? std::nullopt : bandwidth();
  }
};

}  // namespace clsweep
