#pragma once
// Timing by the host's clock alone: it is what a program waits for, and some drivers' event times are false.

#include <functional>
#include <span>

#include "studies/offload/survey.hpp"

namespace clsweep::offload {

template <class Work>
Seconds time_once(Work&& work) {
  const Stopwatch clock;
  work();
  return clock.elapsed();
}

// Says whether a loop of samples goes on: to at least three, and then until the time is spent.
class SampleBudget {
 public:
  explicit SampleBudget(Seconds time) : time_(time) {}
  // Throws if the user has interrupted.
  bool wants_more();

 private:
  Seconds time_;
  Stopwatch clock_;
  std::size_t taken_ = 0;
};

// The time of one call in a long row of them: the median over batches of a batch's mean, after a warm-up. The
// median of single calls would leave out the occasional slow one, which a job does pay for.
Seconds time_per_call(const std::function<void()>& call, Seconds budget);

// The median of each phase.
PhaseTimes median_phases(std::span<const PhaseTimes> samples);

// Differs from call to call, so that a result left in memory by earlier work cannot pass a check.
Seed fresh_seed();

}  // namespace clsweep::offload
