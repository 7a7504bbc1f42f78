#include <vector>

#include "measure/stopping.hpp"
#include "support/catch.hpp"

namespace clsweep {

TEST_CASE("sampling stops when the median is known, the time is spent or the count is reached") {
  using Times = std::vector<double>;
  const stats::StoppingRule rule{.least = 5, .most = 7, .wanted_error = 0.01, .time_allowed = 100};
  CHECK(rule.more_wanted(Times{1, 1}) == 3);
  CHECK(rule.more_wanted(Times{1, 1, 1, 1, 1.01}) == 0);
  CHECK(rule.more_wanted(Times{1, 1, 1, 1, 2}) == 2);
  CHECK(rule.more_wanted(Times{1, 1, 1, 1, 200}) == 0);
  CHECK(rule.more_wanted(Times{1, 2, 3, 4, 5, 6, 7}) == 0);
}

}  // namespace clsweep
