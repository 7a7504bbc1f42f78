// Level finding, on simulated curves.

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <utility>

#include "base/text.hpp"
#include "files/loader.hpp"
#include "studies/memory/levels.hpp"
#include "studies/memory/measuring.hpp"
#include "support/amd_memory.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep::memory {
namespace {

using LatencyModel = std::function<double(Bytes)>;

MemoryCurve simulated_curve(const LatencyModel& latency, Bytes largest = GiB) {
  std::vector<MemoryRow> rows;
  for (const Bytes footprint : footprints_up_to(largest)) {
    const Nanoseconds time{latency(footprint)};
    rows.push_back({.stamp = stamp_of("A"), .footprint = footprint, .latency = {{time, time, time}}});
  }
  return memory_curves(rows).at(0);
}

// Straight on log axes between the corners, and level beyond the ends.
LatencyModel through(const std::vector<std::pair<Bytes, double>>& corners) {
  return [corners](Bytes footprint) {
    const auto next = std::ranges::find_if(corners, [&](const auto& one) { return one.first >= footprint; });
    if (next == corners.begin() || next == corners.end())
      return next == corners.end() ? corners.back().second : next->second;
    const auto& [from, low] = *(next - 1);
    return low * std::pow(next->second / low, std::log(footprint / from) / std::log(next->first / from));
  };
}

LatencyModel split_l2_gpu() {
  return through({{KiB * 224, 21},
                  {KiB * 512, 147},
                  {MiB * 22, 147},
                  {MiB * 32, 270},
                  {MiB * 48, 270},
                  {MiB * 64, 349}});
}

std::vector<std::string> level_names(const MemoryCurve& curve) {
  std::vector<std::string> names(curve.levels.size());
  std::ranges::transform(curve.levels, names.begin(), &Level::name);
  return names;
}

using Names = std::vector<std::string>;

// As it comes back from its file.
MemoryCurve amd_curve(const MemoryModel& model, const LatencyModel& latency = {}) {
  auto rows = simulated_curve(latency ? latency : [&](Bytes size) { return model.latency_ns(size); }).rows;
  std::string text = join(memory_header().names, ",") + "\n";
  for (MemoryRow& row : rows) {
    const Gbps rate = model.bandwidth(row.footprint);
    row.bandwidth = {rate, rate, rate};
    row.architecture = model.architecture;
    text += join(memory_cells(row), ",") + "\n";
  }
  return memory_curves(
             content_of<MemoryRow>(std::array{load_text("memory.csv", text, std::array{memory_file()})}))
      .at(0);
}

void check_figures(const MemoryCurve& curve, const MemoryModel& model) {
  for (std::size_t i = 0; i < model.levels.size(); ++i) {
    CAPTURE(i, curve.levels.at(i).latency.count(), curve.levels.at(i).bandwidth.value_or(Gbps{}).value);
    CHECK(std::abs(curve.levels.at(i).latency.count() / model.levels[i].latency_ns - 1) < 0.05);
    CHECK(std::abs(curve.levels.at(i).bandwidth.value().value / model.levels[i].gbps - 1) < 0.03);
  }
}

}  // namespace

TEST_CASE("the two plateaus of a split L2 are one cache, and neither is memory") {
  const auto curve = simulated_curve(split_l2_gpu());
  REQUIRE(level_names(curve) == Names{"L1", "L2", "L2 far", "memory"});
  CHECK(curve.levels[0].capacity == KiB * 320);
  CHECK(curve.levels[1].latency.count() == 147);
  CHECK(curve.levels[2].latency.count() == 270);
  CHECK(curve.levels[2].capacity == MiB * 48);
  CHECK(curve.memory_latency() == Nanoseconds{349});
}

TEST_CASE("noise and outliers add no level and hide none") {
  std::mt19937 random{7};
  std::normal_distribution noise{1.0, 0.01};
  const LatencyModel clean = split_l2_gpu();
  for (int trial = 0; trial < 200; ++trial) {
    const auto curve = simulated_curve([&](Bytes footprint) {
      const double outlier = footprint == KiB * 64 || footprint == MiB * 4 || footprint == MiB * 5 ? 3
                             : footprint == MiB * 256                                              ? 0.5
                                                                                                   : 1;
      return clean(footprint) * noise(random) * outlier;
    });
    REQUIRE(level_names(curve) == Names{"L1", "L2", "L2 far", "memory"});
    REQUIRE(std::abs(curve.memory_latency()->count() - 349) < 7);
  }
}

TEST_CASE("a CPU's levels are found though each slopes") {
  const auto curve = simulated_curve(through({{KiB * 32, 1.5},
                                              {KiB * 40, 4},
                                              {KiB * 256, 4},
                                              {KiB * 512, 5.5},
                                              {MiB, 14},
                                              {MiB * 24, 19},
                                              {MiB * 64, 100},
                                              {GiB, 135}}));
  REQUIRE(level_names(curve) == Names{"L1", "L2", "L3", "memory"});
  CHECK(curve.levels[0].capacity == KiB * 32);
  CHECK(curve.levels[1].capacity == KiB * 640);
  CHECK(curve.levels[2].capacity == MiB * 32);
}

TEST_CASE("the long tail of a cache with random replacement is no level") {
  const auto curve = simulated_curve([](Bytes footprint) {
    const double hits = std::min(1.0, MiB * 8 / footprint);
    return footprint <= KiB * 32 ? 20 : hits * 100 + (1 - hits) * 500;
  });
  REQUIRE(level_names(curve) == Names{"L1", "L2", "memory"});
  CHECK(curve.memory_latency() > Nanoseconds{475});
}

TEST_CASE("a step in latency with none in bandwidth is a TLB's, not a cache's") {
  auto rows =
      simulated_curve(
          through({{KiB * 32, 2}, {KiB * 40, 9}, {MiB, 9}, {MiB * 2, 90}, {MiB * 64, 90}, {MiB * 80, 130}}))
          .rows;
  REQUIRE(level_names(memory_curves(rows).at(0)) == Names{"L1", "L2", "L3", "memory"});
  for (MemoryRow& row : rows) {
    const Gbps rate{row.footprint <= MiB ? 200.0 : 20.0};
    row.bandwidth = {rate, rate, rate};
  }
  const auto curve = memory_curves(rows).at(0);
  REQUIRE(level_names(curve) == Names{"L1", "L2", "memory"});
  CHECK(curve.levels[2].first == MiB * 2);
  CHECK(curve.levels[2].bandwidth == Gbps{20});
}

TEST_CASE("an MI300X's Infinity Cache has its own bandwidth, however near to memory's") {
  MemoryModel model = mi300x_memory();
  model.levels.back().gbps = GENERATE(3962, 4700);
  const auto curve = amd_curve(model);
  REQUIRE(level_names(curve) == Names{"L1", "L2", "Infinity Cache", "memory"});
  check_figures(curve, model);
}

TEST_CASE("an MI210's L2 is not memory, even if the climb between them is gentle") {
  const auto curve = amd_curve(mi210_memory());
  REQUIRE(level_names(curve) == Names{"L1", "L2", "memory"});
  check_figures(curve, mi210_memory());
  const auto gentle =
      amd_curve(mi210_memory(), through({{KiB * 16, 74}, {KiB * 20, 160}, {MiB * 4, 160}, {MiB * 256, 400}}));
  REQUIRE(level_names(gentle) == Names{"L1", "L2", "memory"});
  CHECK(gentle.memory_latency() > Nanoseconds{300});
}

TEST_CASE("RDNA's levels have AMD's names") {
  // The latencies of an RX 6900 XT in te42kyfo/gpu-benches.
  const MemoryModel model{"gfx1030",
                          ComputeUnits{40},
                          {{KiB * 16, KiB * 16, 28, 20'000},
                           {KiB * 128, KiB * 128, 43, 10'000},
                           {MiB * 4, MiB * 4, 82, 4000},
                           {MiB * 128, MiB * 128, 155, 1800},
                           {GiB * 16, GiB * 16, 720, 500}}};
  CHECK(level_names(amd_curve(model)) == Names{"L0", "L1", "L2", "Infinity Cache", "memory"});
}

TEST_CASE("a curve that stops inside a cache claims no memory latency") {
  const auto inside = simulated_curve(split_l2_gpu(), MiB * 16);
  CHECK(level_names(inside) == Names{"L1", "unknown"});
  CHECK_FALSE(inside.memory_latency());
  const auto on_the_slope = simulated_curve(split_l2_gpu(), MiB * 32);
  CHECK(level_names(on_the_slope) == Names{"L1", "L2"});
  CHECK_FALSE(on_the_slope.memory_latency());
}

TEST_CASE("one point, or a steady climb, has no level") {
  CHECK(simulated_curve(split_l2_gpu(), KiB * 4).levels.empty());
  CHECK(simulated_curve(through({{KiB * 4, 1}, {GiB, 1000}})).levels.empty());
}

TEST_CASE("rows are sorted into one curve for each device, without the wrong ones") {
  const Estimate<Nanoseconds> time{Nanoseconds{5}, Nanoseconds{5}, Nanoseconds{5}};
  const std::vector<MemoryRow> rows{{.stamp = stamp_of("B"), .footprint = MiB, .latency = time},
                                    {.stamp = stamp_of("A"), .footprint = MiB, .latency = time},
                                    {.stamp = stamp_of("B"), .footprint = KiB, .latency = time},
                                    {.stamp = stamp_of("C"), .footprint = KiB, .status = Status::wrong}};
  const auto curves = memory_curves(rows);
  REQUIRE(curves.size() == 2);
  CHECK((curves[0].source.device == "B" && curves[0].rows.size() == 2));
  CHECK((curves[0].rows.at(0).footprint == KiB && curves[0].rows.at(1).footprint == MiB));
  CHECK((curves[1].source.device == "A" && curves[1].rows.size() == 1));
}

}  // namespace clsweep::memory
