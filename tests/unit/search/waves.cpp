#include "analysis/curve/saturation.hpp"
#include "search/tune.hpp"
#include "support/catch.hpp"
#include "support/simulated_device.hpp"

namespace clsweep {
namespace {

using WaveOf = std::function<std::uint64_t(GroupSize)>;

// Every wave takes as long, however few groups it has, unless memory holds it up.
Saturation sweep_with_waves(const WaveOf& wave_of, Gbps memory) {
  SimulatedRun run{Share{0.002}};
  run.request.axes["width"] = {"1"};
  run.device.bandwidth_of = [&](const Point& point) {
    const std::uint64_t waves = divide_up(point.groups.value, wave_of(point.group_size));
    return std::min(memory, Bytes{4} * (point.groups * point.group_size).value /
                                (SimulatedDevice::latency * static_cast<double>(waves)));
  };
  sweep(run.sampler, run.request, run.journal);
  std::vector<Measured> points;
  points.reserve(run.recorded.size());
  for (const Measurement& one : run.recorded)
    points.push_back({launch_of(one.point), one.timing->bandwidth, one.timing->interval});
  std::ranges::sort(points, {}, &Measured::launch);
  return saturation_of(points, default_threshold, run.device.info().compute_units);
}

}  // namespace

TEST_CASE("a default sweep finds the wave of every group size") {
  // Each of the 32 units is limited by its work-items, by its registers, or by its count of groups as well.
  const auto [items, groups] =
      GENERATE(table<std::uint64_t, std::uint64_t>({{2048, 32}, {1536, 32}, {2048, 16}}));
  const WaveOf wave_of = [items = items, groups = groups](GroupSize size) {
    return 32 * std::min(groups, items / size.value);
  };
  const Saturation found = sweep_with_waves(wave_of, Gbps{1e4});
  REQUIRE(found.sizes.size() == 5);
  for (const SizeKnee& size : found.sizes) {
    CAPTURE(items, groups, size.size.value);
    REQUIRE(size.edge);
    CHECK(size.edge->before.launch.groups.value().value == wave_of(size.size));
  }
}

TEST_CASE("a device with no waves gets none, and a refined knee for every size") {
  const Saturation found = sweep_with_waves([](GroupSize) { return 1ULL << 40; }, Gbps{170});
  for (const SizeKnee& size : found.sizes) {
    CHECK_FALSE(size.edge);
    CHECK(size.knee.value().launch.work_items == WorkItems{20'480});  // 19,125 reach 90%.
  }
}

TEST_CASE("groups too large for a variant's registers leave no row in a search") {
  SimulatedRun run;
  tune(run.sampler, run.request, {Seconds{20}, Share{0.9}, [&] { return run.device.elapsed; }}, run.journal);
  CHECK(std::ranges::any_of(run.recorded,
                            [](const Measurement& one) { return one.point.variant.unroll > Unroll{8}; }));
  CHECK(std::ranges::count(run.recorded, Status::skipped, &Measurement::status) == 0);
}

}  // namespace clsweep
