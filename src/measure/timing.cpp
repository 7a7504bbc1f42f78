#include "measure/timing.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/os/os.hpp"
#include "base/statistics.hpp"

namespace clsweep {

bool StoppingRule::is_met(std::size_t count, Seconds spent, std::optional<double> error) const {
  return count >= least &&
         (count >= most || spent >= time_allowed || (error && *error <= wanted_error.value));
}

std::size_t StoppingRule::more_wanted(std::span<const double> sample) const {
  if (sample.size() < least)
    return least - sample.size();
  if (is_met(sample.size(), Seconds{std::reduce(sample.begin(), sample.end())},
             stats::relative_error(sample)))
    return 0;
  // The interval's ends move inward at 8, 11, 13 and so on: fewer than three more rarely narrow it.
  return std::min(most - sample.size(), std::max<std::size_t>(3, sample.size() / 3));
}

std::vector<double> StoppingRule::take(const std::function<Seconds()>& one) const {
  std::vector<double> sample;
  while (more_wanted(sample) > 0)
    sample.push_back(one().count());
  return sample;
}

void repeat_for(Seconds budget, const std::function<void()>& step) {
  const StoppingRule rule{.least = 3, .most = 101, .time_allowed = budget};
  const Stopwatch clock;
  for (std::size_t count = 0; !rule.is_met(count, clock.elapsed()); ++count) {
    os::throw_if_interrupted();
    step();
  }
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
  repeat_for(budget, [&] { means.push_back(batch()); });
  return Seconds{stats::median(means)};
}

int warm_up(double least, double most, const std::function<WarmingStep()>& step) {
  int climbs = 0;
  Seconds before{};
  for (double done = 0, wanted = least; done < wanted;) {
    const auto [pace, length] = step();
    const bool climbed = pace < std::exchange(before, pace) * 0.99;
    climbs += climbed ? 1 : 0;
    done += length;
    wanted = climbed ? most : least;
  }
  return climbs;
}

}  // namespace clsweep
