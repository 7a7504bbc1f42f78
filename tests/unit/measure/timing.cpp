#include <algorithm>
#include <utility>
#include <vector>

#include "measure/timing.hpp"
#include "support/catch.hpp"

namespace clsweep {

TEST_CASE("sampling stops when the median is known, the time is spent or the count is reached") {
  using Times = std::vector<double>;
  const StoppingRule rule{.least = 5, .most = 7, .wanted_error = Share{0.01}, .time_allowed = Seconds{100}};
  CHECK(rule.more_wanted(Times{1, 1}) == 3);
  CHECK(rule.more_wanted(Times{1, 1, 1, 1, 1.01}) == 0);
  CHECK(rule.more_wanted(Times{1, 1, 1, 1, 2}) == 2);
  CHECK(rule.more_wanted(Times{1, 1, 1, 1, 200}) == 0);
  CHECK(rule.more_wanted(Times{1, 2, 3, 4, 5, 6, 7}) == 0);
}

TEST_CASE("a loop on a budget runs at least three times, and at most 101") {
  const auto steps_in = [](Seconds budget) {
    int steps = 0;
    repeat_for(budget, [&] { ++steps; });
    return steps;
  };
  CHECK(steps_in(Seconds{0}) == 3);
  CHECK(steps_in(Seconds{3600}) == 101);
}

TEST_CASE("warming up goes on while the pace quickens, within its bounds") {
  const auto steps_until = [](int steady) {
    int steps = 0;
    const int climbs = warm_up(3, 20, [&] { return WarmingStep{Seconds{1} / std::min(++steps, steady)}; });
    return std::pair{steps, climbs};
  };
  CHECK(steps_until(1) == std::pair{3, 0});
  CHECK(steps_until(7) == std::pair{8, 6});
  CHECK(steps_until(50) == std::pair{20, 19});
}

}  // namespace clsweep
