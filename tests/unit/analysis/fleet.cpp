#include "analysis/fleet/fleet.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep {
namespace {

std::vector<Row> node(const std::string& host, double peak) {
  return rows_of(doubling_rates(4096, peak), {.host = host});
}

}  // namespace

TEST_CASE("a device is slow beyond the tolerance below its model's median") {
  const Fleet fleet = survey_fleet(node("a", 1000) + node("b", 960) + node("c", 1010) + node("d", 940), {},
                                   default_tolerance);
  const auto troubled = troubled_members(fleet);
  REQUIRE(troubled.size() == 1);
  CHECK(troubled[0].source.host == "d");
  CHECK(troubled[0].worst.value().of_median.value == Approx(0.94));
  CHECK(fleet.models.at(0).spread.value().median == Gbps{980});
}

TEST_CASE("lean launches measure latency, and make no device slow") {
  Rates late = doubling_rates();
  for (auto& [groups, rate] : late)
    rate *= groups <= 64 ? 0.8 : 1;
  CHECK(troubled_members(survey_fleet(node("a", 1000) + rows_of(late, {.host = "b"}), {}, default_tolerance))
            .empty());
}

TEST_CASE("a device may leave out a variant that the others have, but not a kernel") {
  const auto with = [](const std::string& host, const WorkKey& work) {
    return node(host, 1000) + rows_of(doubling_rates(), {.host = host, .work = work});
  };
  const auto unjudged = [&](const WorkKey& work) {
    const auto rows = with("a", work) + with("b", work) + node("c", 1000);
    return survey_fleet(rows, {}, default_tolerance).models.at(0).members.at(2).unjudged;
  };
  CHECK(unjudged({.kernel = "add", .unroll = Unroll{2}, .array = GiB}).empty());
  CHECK(unjudged({.kernel = "sum", .array = GiB}) == std::vector{WorkKey{.kernel = "sum"}});
}

TEST_CASE("what one device of many ran besides is owed by none") {
  const auto extra = rows_of(doubling_rates(), {.host = "a", .work = {.kernel = "dot"}});
  const auto rows = node("a", 1000) + node("b", 1000) + node("c", 1000) + node("d", 1000) + extra;
  CHECK(survey_fleet(rows, {}, default_tolerance).by_judgement[Judgement::judged] == 4);
}

TEST_CASE("a run that did not finish needs no rows to be named") {
  const std::vector<DeviceKey> unfinished{{"b", "Model A"}};
  const auto troubled = troubled_members(survey_fleet(node("a", 1000), unfinished, default_tolerance));
  CHECK(troubled.at(0).problems == std::vector{Problem::unfinished});
}

}  // namespace clsweep
