#include "analysis/curve/best.hpp"

#include "analysis/compare/comparison.hpp"
#include "analysis/findings/floors.hpp"
#include "analysis/findings/standings.hpp"
#include "analysis/fleet/fleet.hpp"
#include "analysis/recommend/recommendation.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep {
namespace {

std::vector<Row> from_a_search(std::vector<Row> rows) {
  auto facts = std::make_shared<SeriesFacts>(*rows.front().series);
  facts->searched = Searched::yes;
  for (Row& row : rows)
    row.series = facts;
  return rows;
}

// By analyze, a floor, fleet and recommend.
std::vector<Gbps> peaks_in(const std::vector<Row>& rows) {
  const Findings findings{list_of(rows), default_threshold};
  const DeviceFindings& device = findings.devices.at(0);
  const std::vector<Series> trusted = trusted_series(rows);
  return {
      device.headlines.at(0).fastest.point.bandwidth,
      hold_to_floor(findings, {Gbps{1}}, Completion::finished).checks.at(0).best.value(),
      survey_fleet(rows, {}, default_tolerance).models.at(0).members.at(0).peak.value(),
      recommend(trusted, {device.source()}, {}).jobs.at(0).common.at(0).devices.at(0).peak.point.bandwidth};
}

}  // namespace

TEST_CASE("a high and noisy point is no peak for any command") {
  auto rows = rows_of(doubling_rates()) + rows_of({{300, 1200}});
  rows.back().flags.set(Flag::noisy);
  rows.back().interval = {Gbps{600}, Gbps{1210}};
  CHECK(peaks_in(rows) == std::vector(4, Gbps{1000}));
  CHECK(compare_runs(std::array{rows}, rows, {}).series.at(0).new_peak == Gbps{1000});
}

TEST_CASE("a search's winner stands for its luckier samples for every command") {
  auto rows = from_a_search(rows_of({{64, 950}, {128, 1000}, {256, 1040}}));
  rows[0].flags.set(Flag::leanest);
  rows[1].flags.set(Flag::fastest);
  CHECK(peaks_in(rows) == std::vector(4, Gbps{1000}));
}

TEST_CASE("a figure from a cache is no peak beside one from memory") {
  CurveSetting small{.work = {.kernel = "add", .array = MiB}};
  small.flags.set(Flag::cached);
  CHECK(peaks_in(rows_of(doubling_rates()) + rows_of(doubling_rates(4096, 5000), small)) ==
        std::vector(4, Gbps{1000}));
}

TEST_CASE("a search's points do not give a sweep's a shape") {
  const auto rows =
      rows_of({{1024, 990}, {8192, 1000}}) + from_a_search(rows_of({{2048, 995}, {65536, 1001}}));
  const std::vector<Series> series = group_series(list_of(rows), default_threshold);
  REQUIRE(series.size() == 2);
  CHECK(series[0].kind == SeriesKind::sweep);
  CHECK_FALSE(series[0].found.has_shape);
  CHECK(series[1].kind == SeriesKind::search);
}

TEST_CASE("devices do not tie at the smallest count that was tried, unless it is one") {
  const std::uint64_t first = GENERATE(1U, 64U);
  const Rates flat{{first, 1000}, {128, 1000}, {256, 1000}, {512, 1000}};
  const auto rows = rows_of(flat) + rows_of(flat, {.device = "Model B"});
  const std::vector<Series> series = group_series(list_of(rows), default_threshold);
  const std::vector<NeedRanking> needs = standings_of(series).rankings.at(0).needs;
  REQUIRE(needs.size() == 2);
  for (const NeedRanking& need : needs)
    CHECK(need.outcome == (first == 1 ? RankOutcome::tie : RankOutcome::unclear));
}

TEST_CASE("only a user's kernel with a built-in name is told from rows that lack its form") {
  const std::string kernel = GENERATE("sum", "mine");
  const auto rows =
      rows_of(doubling_rates(), {.work = {.kernel = kernel, .type = "float"}}) +
      rows_of(doubling_rates(), {.work = {.kernel = kernel, .type = "float", .own = {LaunchForm::any}}});
  const Findings findings{list_of(rows), default_threshold};
  CHECK(findings.devices.at(0).headlines.size() == (kernel == "sum" ? 2 : 1));
  CHECK(findings.series.front().found.little.has_value() == (kernel == "sum"));
  CHECK_FALSE(findings.series.back().found.little);
}

TEST_CASE("one failed point misses a floor that the others reach") {
  auto rows = rows_of(doubling_rates());
  rows[0].bandwidth.reset();
  rows[0].status = GENERATE(Status::failed, Status::skipped);
  const FloorVerdict verdict =
      hold_to_floor({list_of(rows), default_threshold}, {Gbps{900}}, Completion::finished);
  CHECK(verdict.status == (rows[0].status == Status::failed ? FloorStatus::missed : FloorStatus::met));
}

}  // namespace clsweep
