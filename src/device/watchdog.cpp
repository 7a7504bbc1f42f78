#include "device/watchdog.hpp"

#include <condition_variable>

namespace clsweep {

Watchdog::Watchdog(Seconds patience, std::function<void()> alarm)
    : patience_(patience),
      alarm_(std::move(alarm)),
      allowed_(patience),
      thread_(std::bind_front(&Watchdog::watch, this)) {}

void Watchdog::expect(Seconds expected) {
  const std::lock_guard lock{mutex_};
  waited_ = {};
  allowed_ = patience_ + expected * 4;
}

void Watchdog::watch(const std::stop_token& stop) {
  std::condition_variable_any sleep;
  std::unique_lock lock{mutex_};
  // Ticks are counted, not read off a clock, so that a suspended process is not taken for a hung device.
  constexpr std::chrono::milliseconds tick{250};
  while (!sleep.wait_for(lock, stop, tick, [&] { return stop.stop_requested(); })) {
    if ((waited_ += tick) > allowed_ + tick) {
      alarm_();
      return;
    }
  }
}

}  // namespace clsweep
