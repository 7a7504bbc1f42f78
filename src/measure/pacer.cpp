#include "measure/pacer.hpp"

#include <algorithm>
#include <cmath>

#include "base/os/os.hpp"
#include "base/statistics.hpp"

namespace clsweep {
namespace {

// A work-item's start and end weigh on it as they would over the whole array once it loops this often.
constexpr double steady_rounds = 64;
constexpr std::size_t timings_of_one_round = 3;

Elements array_of(const Point& point) {
  return elements_taken(point);
}

}  // namespace

Window Pacer::next_window(const Point& point, Pace pace) {
  return windows_.next(pace.count, array_of(point));
}

Batch Pacer::run(const Point& point, Pace pace, std::size_t launches) {
  os::throw_if_interrupted();
  watchdog_.expect(pace.time * static_cast<double>(launches));
  return device_.launch(windows_.next(pace.count, array_of(point), launches));
}

// The window grows, always of whole rounds so that no group idles, until its time can be extrapolated.
Pace Pacer::pilot(const Point& point, Seconds wanted, Elements least) {
  const Elements array = array_of(point);
  const Elements round = elements_per_round(point);
  const auto window_of = [&](double rounds) {
    return round.real() * rounds > array.real() / 2 ? array : round * static_cast<std::uint64_t>(rounds);
  };
  // Drivers compile and allocate at the first launch. If that shows in its time, it is not used.
  if (const Batch first = run(point, {window_of(1)}, 1); window_of(1) == array && clock_.agrees(first))
    return {array, clock_.estimate(first)};
  for (double rounds = std::max(1.0, std::ceil(least / round));;) {
    const Elements count = window_of(rounds);
    const Seconds time = clock_.estimate(run(point, {count}, 1));
    if (count == array)
      return {array, time};
    const Seconds round_time = time / rounds;
    const double enough = std::ceil(std::max(
        {wanted / round_time, std::min(steady_rounds, longest_launch / 4 / round_time), least / round}));
    if (time > wanted / 8)
      return {window_of(enough), round_time * (window_of(enough) / round)};
    rounds = std::min(enough, std::ceil(rounds * std::min(32.0, wanted / 4 / time)));
  }
}

Seconds Pacer::time_one_round(const Point& point, Pace pace) {
  const Elements round = elements_per_round(point);
  if (pace.count == array_of(point) || pace.count <= round)
    return {};
  std::vector<double> seconds;
  for (const Seconds time : run(point, {round}, timings_of_one_round).events)
    seconds.push_back(time.count());
  return Seconds{stats::median(seconds)};
}

// The line through the times of one round and of the window meets zero rounds at the launch's start and end.
// Those cannot take longer than a trivial launch and the wait for it.
Seconds Pacer::within_whole_launch(const Point& point, Pace pace, Seconds time) const {
  if (pace.one_round <= Seconds{})
    return time;
  const Seconds each_round = (time - pace.one_round) / (pace.count / elements_per_round(point) - 1);
  const Seconds start_and_end =
      std::clamp(pace.one_round - each_round, Seconds{}, std::min(clock_.launch_cost(), time / 4));
  return time - start_and_end * (1 - pace.count / array_of(point));
}

}  // namespace clsweep
