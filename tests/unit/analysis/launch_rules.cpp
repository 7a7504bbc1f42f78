#include "analysis/recommend/recommendation.hpp"

#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep {

TEST_CASE(
    "a measured device keeps its hints and finish, and the fall-back has only what every device can build") {
  const WorkKey work{.kernel = "sum",
                     .type = "float",
                     .width = Width{4},
                     .hints = "ptx-no-l1 TILE=8",
                     .finish = "atomic",
                     .array = GiB};
  const std::vector<Series> series = trusted_series(rows_of({{64, 500}, {128, 1000}}, {.work = work}));
  const auto rules = launch_rules(recommend(series, {series.at(0).source}, {}).jobs.at(0), {});
  REQUIRE(rules.size() == 2);
  CHECK(rules[0].model == "Model A");
  CHECK(rules[0].work == work);
  CHECK(rules[0].groups.count == Workgroups{128});
  CHECK_FALSE(rules[1].model);
  CHECK(rules[1].work.hints == "TILE=8");
  CHECK(rules[1].work.finish == "launch");
}

}  // namespace clsweep
