#pragma once
// Holds a driver's event times against the host's clock.

#include "measure/device.hpp"

namespace clsweep::measure {

class EventClock {
 public:
  // Measures the cost of a launch, and tests the driver's timer on a kernel of a few milliseconds.
  explicit EventClock(Device& device);

  [[nodiscard]] Timer timer() const { return timer_; }
  // One trivial launch and the wait for it.
  [[nodiscard]] Seconds launch_cost() const { return launch_cost_; }

  // Whether the events account for the host's time, and for no more than it.
  [[nodiscard]] bool agrees(const Batch& batch) const;

  // The time of one of the batch's launches by the host's clock, less the cost of launching.
  [[nodiscard]] Seconds by_host(const Batch& batch) const;

  // The same by the events where they can be believed. For pilots and probes, never for a result.
  [[nodiscard]] Seconds estimate(const Batch& batch) const;

 private:
  [[nodiscard]] bool timer_works(Device& device) const;

  Share must_explain_;
  Seconds launch_cost_;
  Seconds queued_cost_;  // What each launch in a batch adds.
  Timer timer_;
};

}  // namespace clsweep::measure
