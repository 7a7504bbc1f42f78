#include "analysis/compare/matching.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep {

TEST_CASE("points meet whatever the host, and the rest are counted") {
  const std::vector<std::vector<Row>> base{rows_of({{1, 10}, {2, 20}, {4, 40}}, {.host = "a"})};
  const Matching matching = match_points(base, rows_of({{2, 22}, {4, 30}, {8, 80}, {16, 90}}, {.host = "b"}));
  REQUIRE(matching.series.at(0).points.size() == 2);
  CHECK(matching.series[0].points[1].change() == Share{-0.25});
  CHECK(matching.only_in_base == 1);
  CHECK(matching.only_in_new == 2);
}

TEST_CASE("the baseline is the median of its runs, and their range is noise") {
  const std::vector<std::vector<Row>> base{rows_of({{1, 90}}), rows_of({{1, 100}}), rows_of({{1, 120}})};
  const PointPair pair = match_points(base, rows_of({{1, 100}})).series.at(0).points.at(0);
  CHECK(pair.base == Gbps{100});
  CHECK(pair.noise.value().value == Approx(0.3));
}

TEST_CASE("a device meets its own model among several") {
  const std::vector<std::vector<Row>> base{rows_of({{1, 10}}) + rows_of({{1, 50}}, {.device = "Model B"})};
  CHECK(match_points(base, rows_of({{1, 45}}, {.device = "Model B"})).series.at(0).points.at(0).base ==
        Gbps{50});
  CHECK(match_points(base, rows_of({{1, 45}}, {.device = "Model C"})).mismatch.value().cause ==
        NoCommonPoint::Cause::no_such_model);
}

TEST_CASE("a column that one side lacks is ignored, and one that differs is named") {
  const std::vector<std::vector<Row>> base{rows_of({{1, 10}})};
  CHECK(match_points(base, rows_of({{1, 10}}, {.work = {.kernel = "add"}})).series.size() == 1);
  const auto columns = match_points(base, rows_of({{1, 10}}, {.work = {.kernel = "add", .array = MiB}}))
                           .mismatch.value()
                           .columns;
  REQUIRE(columns.size() == 1);
  CHECK(columns[0].name == "array_bytes");
  CHECK(columns[0].now == std::set<std::string>{"1048576"});
}

}  // namespace clsweep
