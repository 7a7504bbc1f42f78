#pragma once
// How long to go on timing something, and loops that time by the host's clock.

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/units.hpp"

namespace clsweep {

// A figure whose interval reaches further from it than this is flagged as noisy.
inline constexpr Share noisy_error{0.05};

// When a sample of durations is large enough: once its median is known well, or its time is spent.
struct StoppingRule {
  std::size_t least;
  std::size_t most;
  Share wanted_error;  // Half the interval of the median, as a share of it.
  Seconds time_allowed;

  [[nodiscard]] bool is_met(std::size_t count, Seconds spent, std::optional<double> error = {}) const;
  // How many more seconds to add to the sample before asking again; none to stop.
  [[nodiscard]] std::size_t more_wanted(std::span<const double> sample) const;
  // The seconds that `one` gives, one at a time until the rule is met.
  [[nodiscard]] std::vector<double> take(const std::function<Seconds()>& one) const;
};

template <class Work>
Seconds time_once(Work&& work) {
  const Stopwatch clock;
  work();
  return clock.elapsed();
}

// At least three times, and then until the time is spent. Throws Interrupted.
void repeat_for(Seconds budget, const std::function<void()>& step);

// The time of one call in a long row of them: the median over batches of a batch's mean, after a warm-up. The
// median of single calls would leave out the occasional slow one, which a job does pay for.
Seconds time_per_call(const std::function<void()>& call, Seconds budget);

struct WarmingStep {
  Seconds pace;       // The time of the same work in every step.
  double length = 1;  // The steps that it counts for.
};

// An idle GPU takes a moment to raise its clocks. This takes `least` steps, and more only while each is
// faster than the last. Returns how many were.
int warm_up(double least, double most, const std::function<WarmingStep()>& step);

}  // namespace clsweep
