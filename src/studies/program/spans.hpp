#pragma once
// A program's calls and commands as stretches of the one time that the account divides.

#include <map>
#include <utility>

#include "base/units.hpp"
#include "intercept/records.hpp"

namespace clsweep::capture {

using Instant = std::int64_t;  // Nanoseconds since the program began.

inline Seconds seconds_of(Instant nanoseconds) {
  return Seconds{static_cast<double>(nanoseconds) / 1e9};
}

struct Span {
  Instant start = 0;
  Instant end = 0;
  spool::Record record;  // Its `activity` is the span's.
};

// Sets each device's clock, which has an offset and drifts, against the host's. The offset moves only as far
// as it must for each command to lie between its call and the moment at which it was seen to have ended.
class DeviceClocks {
 public:
  explicit DeviceClocks(spool::Nanoseconds began) : began_(began) {}

  Span place(const spool::Record& command);

 private:
  struct Clock {
    spool::Nanoseconds on_device;  // The latest end of a command,
    Instant on_host;               // and when that was.
  };

  spool::Nanoseconds began_;
  std::map<std::uint32_t, Clock> clocks_;
};

}  // namespace clsweep::capture
