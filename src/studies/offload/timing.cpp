#include "studies/offload/timing.hpp"

#include <random>
#include <vector>

#include "base/os/os.hpp"
#include "base/statistics.hpp"

namespace clsweep::offload {

bool SampleBudget::wants_more() {
  constexpr std::size_t fewest = 3;
  constexpr std::size_t most = 101;
  os::throw_if_interrupted();
  ++taken_;
  return taken_ <= fewest || (taken_ <= most && clock_.elapsed() < time_);
}

Seconds time_per_call(const std::function<void()>& call, Seconds budget) {
  const auto batch = [&] {
    const Stopwatch clock;
    double calls = 0;
    do {
      call();
      ++calls;
    } while (clock.elapsed() < budget / 8);
    return clock.elapsed().count() / calls;
  };
  batch();
  std::vector<double> means;
  for (SampleBudget samples{budget}; samples.wants_more();)
    means.push_back(batch());
  return Seconds{stats::median(means)};
}

PhaseTimes median_phases(std::span<const PhaseTimes> samples) {
  PhaseTimes medians;
  for (const Phase phase : values_of<Phase>()) {
    std::vector<double> times;
    for (const PhaseTimes& sample : samples)
      times.push_back(sample[phase].count());
    medians[phase] = Seconds{stats::median(times)};
  }
  return medians;
}

Seed fresh_seed() {
  return Seed{std::random_device{}()};
}

}  // namespace clsweep::offload
