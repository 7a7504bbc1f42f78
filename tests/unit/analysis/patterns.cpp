#include "analysis/findings/patterns.hpp"

#include <vector>

#include "analysis/findings/floors.hpp"
#include "analysis/fleet/fleet.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep {
namespace {

std::vector<Row> pattern_rows(const char* kernel, std::uint64_t stride, double peak, Flags flags = {}) {
  return rows_of(doubling_rates(4096, peak),
                 {.work = {.kernel = kernel, .type = "float", .array = GiB, .stride = Stride{stride}},
                  .pin = Gbps{3352},
                  .flags = flags});
}

// At the strides 1, 2, 4 and so on.
std::vector<Row> doubling_strides(const std::vector<double>& peaks, const char* kernel = "copy",
                                  Flags flags = {}) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < peaks.size(); ++i)
    rows = rows + pattern_rows(kernel, 1ULL << i, peaks[i], flags);
  return rows;
}

std::optional<Bytes> block_of(const std::vector<Row>& rows) {
  const std::vector<Series> series = group_series(list_of(rows), default_threshold);
  const auto block = patterns_of(series).block;
  return block ? std::optional{block->size} : std::nullopt;
}

const std::vector<double> h100_copy{3036, 2067, 1256, 695, 364, 340, 269};

TEST_CASE("the block that is fetched lies where the cost of a stride stops growing") {
  CHECK(block_of(doubling_strides(h100_copy)) == Bytes{64});
  CHECK(block_of(doubling_strides({800, 400, 200, 100, 50, 25, 24}, "sum")) == Bytes{128});
}

TEST_CASE("no block is claimed that the strides do not show") {
  CHECK_FALSE(block_of(doubling_strides({3036, 2067, 1256, 695, 364})));  // They end too soon.
  CHECK_FALSE(block_of(doubling_strides({40, 20, 19, 18, 17})));          // Only wide loads are lost.
  CHECK_FALSE(block_of(doubling_strides({800, 400, 200, 190, 95, 48})));  // It grows again.
  CHECK_FALSE(block_of(doubling_strides(h100_copy) + doubling_strides({800, 400, 200, 100, 98}, "sum")));
  Flags cached;
  cached.set(Flag::cached);
  CHECK_FALSE(block_of(doubling_strides(h100_copy, "copy", cached)));
}

TEST_CASE("a pattern is held against the plain kernel, and is no headline") {
  const auto rows = pattern_rows("copy", 1, 3000) + pattern_rows("copy", 8, 750) +
                    pattern_rows("gather", 1, 300) + pattern_rows("sum", 2, 1600);
  const Findings findings{list_of(rows), default_threshold};
  const DeviceFindings& device = findings.devices.front();
  REQUIRE(device.headlines.size() == 1);
  CHECK(
      (device.headlines[0].rivals.size() == 1 && device.headlines[0].fastest.point.bandwidth == Gbps{3000}));
  for (const Explanation& why : device.explanations)
    CHECK(why.limit == (has_pattern(why.series->work) ? Limit::unknown : Limit::memory));

  const auto costs = patterns_of(device.series).costs;
  CHECK(vector_of(costs, [](const PatternCost& cost) {
          return cost.share_of_in_order().value_or(Share{}).value;
        }) == std::vector{0.25, 0.1, 0.0});
  CHECK(costs[0].headline.best.work_items.measured() == 32'768);
}

TEST_CASE("a pattern's waves are no noise beside a smooth variant, and are beside a rough one") {
  const Rates saw{{1, 14},    {2, 27},     {4, 55},     {8, 109},   {16, 214},  {20, 252},
                  {24, 282},  {28, 303},   {32, 324},   {64, 315},  {128, 329}, {256, 277},
                  {512, 257}, {1024, 249}, {2048, 248}, {4096, 249}};
  const auto wide_is_quiet = [&](const Rates& plain) {
    WorkKey work{.kernel = "copy", .width = Width{1}, .array = GiB, .stride = Stride{16}};
    const auto rows = rows_of(plain, {.work = work});
    work.width = Width{4};
    const auto both = rows + rows_of(saw, {.work = work});
    return group_series(list_of(both), default_threshold).back().found.noise.is_slight();
  };
  CHECK(wide_is_quiet(doubling_rates(4096, 350)));
  CHECK_FALSE(wide_is_quiet(saw));
}

TEST_CASE("a pattern neither misses a floor nor is a device's peak") {
  const auto status_of = [](const std::vector<Row>& rows) {
    return hold_to_floor({list_of(rows), default_threshold}, {.rate = Gbps{2000}}, Completion::finished)
        .status;
  };
  const auto slow = pattern_rows("gather", 1, 300) + pattern_rows("sum", 2, 1600);
  CHECK(status_of(slow + pattern_rows("copy", 1, 3000)) == FloorStatus::met);
  CHECK(status_of(slow + pattern_rows("copy", 1, 1900)) == FloorStatus::missed);
  CHECK(status_of(slow) == FloorStatus::unknown);
  CHECK_FALSE(survey_fleet(slow, {}, default_tolerance).models.front().members.front().peak);
}

}  // namespace
}  // namespace clsweep
