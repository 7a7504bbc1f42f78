#pragma once
// A call into a hung driver never returns, so another thread has to notice.

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "core/point.hpp"

namespace clsweep::measure {

class Watchdog {
 public:
  // Runs on the watchdog's thread, with the point in flight if there is one.
  using Alarm = std::function<void(const std::optional<Point>&)>;

  // The watch starts at once and lasts as long as the object.
  Watchdog(Seconds patience, Alarm alarm);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // Starts the wait anew, for work that should take about `expected`.
  void expect(const std::optional<Point>& point, Seconds expected = {});

 private:
  void watch();

  Seconds patience_;
  Alarm alarm_;
  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopping_ = false;
  std::optional<Point> point_;
  Seconds waited_{};
  Seconds allowed_;
  std::thread thread_;
};

}  // namespace clsweep::measure
