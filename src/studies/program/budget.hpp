// The time for all that follows the program, and each kernel's share of it.
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <thread>

#include "base/units.hpp"

namespace clsweep::capture {

// The steady clock's reading, which all processes share.
inline Seconds steady_now() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

struct Budget {
  Seconds start;  // By `steady_now`.
  Seconds total;

  [[nodiscard]] Seconds spent() const { return steady_now() - start; }
  [[nodiscard]] Share done() const { return Share{spent() / total}; }
};

// Of `time`, the part for the first of several kernels, given what each could save its program.
Seconds share_of_first(Seconds time, std::span<const Seconds> could_save);

// From now, for the first of several kernels. The others keep half of their share, whatever it does.
Budget longest_turn(const Budget& budget, std::span<const Seconds> could_save);

// Work is planned to end in time, but nothing can interrupt a build or a launch. So `action` runs on a thread
// of its own when the budget is spent, unless this object has gone by then.
class Deadline {
 public:
  Deadline(const Budget& budget, std::function<void()> action);

 private:
  std::jthread thread_;
};

}  // namespace clsweep::capture
