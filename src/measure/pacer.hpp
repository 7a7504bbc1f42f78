#pragma once
// Launches the selected point over fresh windows, and finds how long a window should be.

#include "device/watchdog.hpp"
#include "measure/moving_window.hpp"

namespace clsweep {

// A window's length, and the time that one launch over it should take.
struct Pace {
  Elements count;
  Seconds time{};
  Seconds one_round{};  // A launch of a single round, by its events. Zero where it was not timed.
};

class Pacer {
 public:
  Pacer(Device& device, const EventClock& clock, Watchdog& watchdog)
      : device_(device), clock_(clock), watchdog_(watchdog) {}

  Window next_window(const Point& point, Pace pace);
  // Throws Interrupted.
  Batch run(const Point& point, Pace pace, std::size_t launches);

  // A window of at least `least` elements that takes about `wanted`, or else the whole array.
  Pace pilot(const Point& point, Seconds wanted, Elements least);

  // Zero unless the pace is a window of several rounds.
  Seconds time_one_round(const Point& point, Pace pace);
  // What a window that took `time` would take of a launch over the whole array, which starts and ends only
  // once.
  [[nodiscard]] Seconds within_whole_launch(const Point& point, Pace pace, Seconds time) const;

 private:
  Device& device_;
  const EventClock& clock_;
  Watchdog& watchdog_;
  MovingWindow windows_;
};

// Display watchdogs fire from 640 ms; this keeps well clear of them.
inline constexpr Seconds longest_launch{0.1};

}  // namespace clsweep
