#include "analysis/findings/findings.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep {
namespace {

Series series_with(const std::vector<Row>& rows, Share threshold = default_threshold) {
  return group_series(list_of(rows), threshold).at(0);
}

}  // namespace

TEST_CASE("the knee is the first measured point at the threshold, and has the point below it") {
  const auto rows = rows_of({{8, 400}, {16, 899}, {32, 900}, {64, 1000}, {128, 990}}, {.pin = Gbps{1250}});
  const Saturation found = series_with(rows).found;
  CHECK(found.peak.launch.groups == Workgroups{64});
  CHECK(found.pin_share == Share{0.8});
  CHECK(found.knee.fewest_work_items.launch.groups == Workgroups{32});
  CHECK(found.knee.below.value().launch.groups == Workgroups{16});
  CHECK_FALSE(series_with(rows, Share{0.4}).found.knee.below);
}

TEST_CASE("the fewest groups and the fewest work-items may be of different sizes") {
  const Saturation found = series_with(rows_of({{16, 800}, {32, 950}, {64, 1000}}) +
                                       rows_of({{4, 790}, {12, 950}}, {.size = GroupSize{1024}}))
                               .found;
  CHECK(found.knee.fewest_work_items.launch.work_items == WorkItems{8192});
  CHECK(found.knee.fewest_groups.value().launch.groups == Workgroups{12});
  CHECK(found.agreement.value().worst_spread.value == Approx(0.0125));
}

TEST_CASE("a verdict needs three counts of work-items") {
  CHECK_FALSE(series_with(rows_of({{1, 10}, {2, 20}})).found.verdict);
  CHECK(series_with(rows_of(doubling_rates(64))).found.verdict == Verdict::still_rising);
  CHECK(series_with(rows_of(doubling_rates())).found.verdict == Verdict::saturated);
  Rates falling = doubling_rates();
  falling[8192] = 850;
  CHECK(series_with(rows_of(falling)).found.verdict == Verdict::falls_after_peak);
}

TEST_CASE("a cliff is a loss to a few more groups, beyond both intervals") {
  const auto cliffs = [](std::uint64_t groups, double half_width) {
    Rates rates = doubling_rates();
    rates[groups] = 800;
    return series_with(rows_of(rates, {.half_width = Share{half_width}})).found.cliffs;
  };
  CHECK(cliffs(257, 0.001).at(0).loss.value == Approx(0.2));
  CHECK(cliffs(288, 0.001).size() == 1);
  CHECK(cliffs(289, 0.001).empty());
  CHECK(cliffs(257, 0.2).empty());
}

TEST_CASE("a family's leanest launch stands with its own variant") {
  const auto rows =
      rows_of({{64, 500}, {128, 1000}}) +
      rows_of({{16, 910}, {32, 920}}, {.work = {.kernel = "add", .unroll = Unroll{8}, .array = GiB}});
  const Findings findings{list_of(rows), default_threshold};
  const Headline& best = findings.devices.at(0).headlines.at(0);
  CHECK(best.fastest.point.bandwidth == Gbps{1000});
  CHECK(best.best.groups.pick.point.launch.groups == Workgroups{16});
  CHECK(best.best.groups.pick.series->work.unroll == Unroll{8});
}

}  // namespace clsweep
