#pragma once

// Times whole calls as a program meets them, by the host's clock, each on data that no cache holds.

#include "device/watchdog.hpp"
#include "kernel/exec/device.hpp"
#include "measure/timing.hpp"

namespace clsweep {

inline constexpr Seconds longest_call{0.5};  // Display watchdogs fire from 640 ms.

// A launch that is skipped for its time alone.
struct CallTooLong : Refusal {
  CallTooLong()
      : Refusal("a call would take over half a second; launch more work-items, or use a smaller --size") {}
};

class CallTimer {
 public:
  // `launch_cost` is that of a trivial launch and the wait for it.
  CallTimer(Device& device, Watchdog& watchdog, Method method, Seconds launch_cost);

  // The point on the arrays through which its calls move.
  [[nodiscard]] Point on_ring(Point point) const;
  // The data of the next call.
  Window next(const Point& point);

  // About the time of one call of the selected point. Throws CallTooLong.
  Seconds pilot(const Point& point);
  // How many calls of that time make one sample.
  [[nodiscard]] std::size_t calls_a_sample(Seconds call) const;
  // Seconds a call, in each of several runs of calls.
  std::vector<double> sample(const Point& point, Seconds call, StoppingRule rule);

 private:
  Seconds time_of_one(const Point& point, std::size_t calls, Seconds expected = {});

  Device& device_;
  Watchdog& watchdog_;
  Method method_;
  Seconds sample_time_;
  Bytes ring_;
  Elements front_;
};

}  // namespace clsweep
