#pragma once
// Holds a driver's event times against the host's clock.

#include "device/device_info.hpp"

namespace clsweep {

// Launches that were queued together and then waited for.
struct Batch {
  std::vector<Seconds> events;  // As the driver timed each one, which may be nonsense.
  Seconds host{};               // From queueing the first to the end of the last.
};

// What a clock is tested on.
class Spinner {
 public:
  virtual ~Spinner() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  // A kernel that only takes time. With no rounds it is the trivial launch.
  virtual Batch spin(std::uint32_t rounds, std::size_t launches) = 0;
};

class EventClock {
 public:
  // Measures the cost of a launch, and tests the driver's timer on a kernel of a few milliseconds.
  explicit EventClock(Spinner& device);

  [[nodiscard]] bool trusts_events() const { return trusts_events_; }
  // One trivial launch and the wait for it.
  [[nodiscard]] Seconds launch_cost() const { return launch_cost_; }

  // Whether the events account for the host's time, and for no more than it.
  [[nodiscard]] bool agrees(const Batch& batch) const;

  // The time of one of the batch's launches by the host's clock, less the cost of launching.
  [[nodiscard]] Seconds by_host(const Batch& batch) const;

  // The same by the events where they can be believed. For pilots and probes, never for a result.
  [[nodiscard]] Seconds estimate(const Batch& batch) const;

 private:
  [[nodiscard]] bool timer_works(Spinner& device) const;

  Share must_explain_;
  Seconds launch_cost_;
  Seconds queued_cost_;  // What each launch in a batch adds.
  bool trusts_events_;
};

}  // namespace clsweep
