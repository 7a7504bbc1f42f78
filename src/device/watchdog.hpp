#pragma once
// A call into a hung driver never returns, so another thread has to notice.

#include <functional>
#include <limits>
#include <mutex>
#include <thread>

#include "base/units.hpp"

namespace clsweep {

class Watchdog {
 public:
  // The watch starts at once. `alarm` runs on the watchdog's thread.
  Watchdog(Seconds patience, std::function<void()> alarm);

  // Starts the wait anew, for work that should take about `expected`.
  void expect(Seconds expected = {});
  // Until the next `expect`, the device has nothing to do.
  void rest() { expect(Seconds{std::numeric_limits<double>::infinity()}); }

 private:
  void watch(const std::stop_token& stop);

  Seconds patience_;
  std::function<void()> alarm_;
  std::mutex mutex_;
  Seconds waited_{};
  Seconds allowed_;
  std::jthread thread_;
};

// For work in which the host may be busy for long: the watchdog is awake only while one of these exists.
class Watch {
 public:
  explicit Watch(Watchdog& watchdog) : watchdog_(watchdog) { watchdog.expect(); }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { watchdog_.rest(); }

 private:
  Watchdog& watchdog_;
};

}  // namespace clsweep
