#include "analysis/compare/comparison.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep {
namespace {

// Against the same curve, with the counts up to `most_groups` scaled.
Comparison compared(double factor, std::uint64_t most_groups, Share half_width) {
  Rates now = doubling_rates();
  for (auto& [groups, rate] : now)
    rate *= groups <= most_groups ? factor : 1;
  const std::vector<std::vector<Row>> base{rows_of(doubling_rates(), {.half_width = half_width})};
  return compare_runs(base, rows_of(now, {.half_width = half_width}), {});
}

}  // namespace

TEST_CASE("a whole series is held against the tolerance and its noise") {
  CHECK(compared(0.99, 4096, Share{0.002}).verdict == Change::same);
  CHECK(compared(0.90, 4096, Share{0.002}).verdict == Change::slower);
  CHECK(compared(1.10, 4096, Share{0.002}).verdict == Change::faster);
  CHECK(compared(0.90, 4096, Share{0.15}).verdict == Change::inconclusive);
}

TEST_CASE("three neighbours that lose are a region") {
  const Comparison comparison = compared(0.8, 4, Share{0.002});
  CHECK(is_regression(comparison));
  const Region region = comparison.series.at(0).region.value();
  CHECK((region.points == 3 && region.most.groups == Workgroups{4}));
  CHECK(region.change.value == Approx(-0.2));
}

TEST_CASE("a median that flips between two levels within an unchanged interval is no loss") {
  const auto on_levels = [](double low, double median, double high) {
    std::vector<Row> rows = rows_of(doubling_rates());
    for (Row& row : std::span{rows}.first(4)) {
      row.interval = {*row.bandwidth * low, *row.bandwidth * high};
      row.bandwidth = *row.bandwidth * median;
    }
    return rows;
  };
  const std::vector<std::vector<Row>> base{on_levels(0.93, 1, 1)};
  CHECK(compare_runs(base, on_levels(0.93, 0.93, 1), {}).verdict == Change::same);
  CHECK(compare_runs(base, on_levels(0.86, 0.93, 0.93), {}).verdict == Change::slower);
}

TEST_CASE("a skipped point fails the gate only on the baseline's own model") {
  const std::vector<std::vector<Row>> base{rows_of({{1, 10}, {2, 20}})};
  for (const std::string device : {"Model A", "Model B"}) {
    std::vector<Row> now = rows_of({{1, 10}, {2, 20}}, {.device = device});
    now[1].status = Status::skipped;
    now[1].bandwidth.reset();
    CHECK(is_regression(compare_runs(base, now, {})) == (device == "Model A"));
  }
}

}  // namespace clsweep
