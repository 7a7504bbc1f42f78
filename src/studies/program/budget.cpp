#include "studies/program/budget.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <utility>

namespace clsweep::capture {

// Half is shared out evenly, since even a light kernel needs its builds and a few launches.
Seconds share_of_first(Seconds time, std::span<const Seconds> could_save) {
  const double even = 1 / static_cast<double>(could_save.size());
  const Seconds all = std::reduce(could_save.begin(), could_save.end());
  return time * (even + (all > Seconds{} ? could_save.front() / all : even)) / 2;
}

Budget longest_turn(const Budget& budget, std::span<const Seconds> could_save) {
  const Seconds left = budget.total - budget.spent();
  // To end a turn costs a new process, for which the last seconds are too few.
  return {steady_now(), std::max(budget.total / 4, (left + share_of_first(left, could_save)) / 2)};
}

Deadline::Deadline(const Budget& budget, std::function<void()> action)
    : thread_([budget, act = std::move(action)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock{mutex};
        // In steps, since a budget may be more than the clock can count.
        while (budget.spent() < budget.total && !stop.stop_requested())
          std::condition_variable_any{}.wait_for(
              lock, stop, std::min(budget.total - budget.spent(), Seconds{60}), [] { return false; });
        if (!stop.stop_requested())
          act();
      }) {}

}  // namespace clsweep::capture
