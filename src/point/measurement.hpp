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

  [[nodiscard]] std::optional<Gbps> bandwidth() const {
    return timing ? std::optional{timing->bandwidth} : std::nullopt;
  }
};

}  // namespace clsweep
