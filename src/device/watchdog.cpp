#include "device/watchdog.hpp"

namespace clsweep {

Watchdog::Watchdog(Seconds patience, std::function<void()> alarm)
    : patience_(patience), alarm_(std::move(alarm)), allowed_(patience), thread_([this] { watch(); }) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock{mutex_};
    stopping_ = true;
  }
  stop_requested_.notify_one();
  thread_.join();
}

void Watchdog::expect(Seconds expected) {
  const std::lock_guard lock{mutex_};
  waited_ = {};
  allowed_ = patience_ + expected * 4;
}

void Watchdog::watch() {
  std::unique_lock lock{mutex_};
  // Ticks are counted, not read off a clock, so that a suspended process is not taken for a hung device.
  constexpr std::chrono::milliseconds tick{250};
  while (!stop_requested_.wait_for(lock, tick, [this] { return stopping_; })) {
    if ((waited_ += tick) > allowed_ + tick) {
      alarm_();
      return;
    }
  }
}

}  // namespace clsweep
