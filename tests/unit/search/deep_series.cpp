#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/simulated_device.hpp"

namespace clsweep {
namespace {

enum class Overflow { is_refused, spills };

// Bandwidth grows with the bytes in flight, which take registers, as do 64 bytes of addresses and counters.
void give_registers(SimulatedDevice& device, Bytes a_unit, Bytes a_work_item, Overflow overflow) {
  const auto in_flight = [](const Variant& variant) {
    return size_of(variant.type) * variant.width.value * variant.unroll.value *
           (variant.kernel == "add" ? 2U : 1U);
  };
  const auto fits = [=](const Point& point) {
    const Bytes needed = in_flight(point.variant) + Bytes{64};
    return needed <= a_work_item && needed * point.group_size.value <= a_unit;
  };
  device.refuses = [=](const Point& point) { return overflow == Overflow::is_refused && !fits(point); };
  device.bandwidth_of = [=](const Point& point) {
    const Gbps by_latency =
        in_flight(point.variant) * (point.groups * point.group_size).value / Seconds{4e-6};
    return fits(point) ? std::min(SimulatedDevice::peak, by_latency) : std::min(Gbps{300}, by_latency / 8);
  };
}

std::vector<Measurement> deep_rows(const SimulatedRun& run) {
  std::vector<Measurement> rows = run.recorded;
  std::erase_if(rows, [&](const Measurement& row) {
    return row.point.variant.unroll <= run.request.kernel_of(row.point.variant).wide_unroll;
  });
  return rows;
}

Workgroups fewest_reaching(const std::vector<Measurement>& rows, Gbps target) {
  Workgroups fewest{1'000'000};
  for (const Measurement& row : rows)
    if (row.bandwidth().value() >= target)
      fewest = std::min(fewest, row.point.groups);
  return fewest;
}

// By trying every depth, size and count.
Workgroups truly_fewest(const SimulatedDevice& device, const std::string& kernel, Gbps target) {
  for (Workgroups groups{1};; groups = groups + Workgroups{1})
    for (std::uint64_t unroll = 1; unroll <= 32; unroll *= 2)
      for (std::uint64_t size = 64; size <= device.info().max_group_size.value; size *= 2) {
        const Point point{
            {kernel, ElementType::float32, Width{4}, Unroll{unroll}}, GiB, groups, GroupSize{size}};
        if (!device.refuses(point) && device.bandwidth_of(point) >= target)
          return groups;
      }
}

}  // namespace

TEST_CASE("the deep series is the one that needs fewest groups, however many registers there are") {
  const auto [unit_kib, work_item, largest] = GENERATE(table<std::uint64_t, std::uint64_t, std::uint64_t>(
      {{512, 2048, 1024}, {256, 1024, 1024}, {128, 1024, 1024}, {256, 256, 1024}, {160, 512, 256}}));
  const Overflow overflow = GENERATE(Overflow::is_refused, Overflow::spills);
  const std::string kernel = GENERATE("add", "sum");
  CAPTURE(unit_kib, work_item, largest, overflow, kernel);
  SimulatedRun run;
  run.request.kernels = {built_in_kernel(kernel)};
  run.device.facts().max_group_size = GroupSize{largest};
  give_registers(run.device, KiB * unit_kib, Bytes{work_item}, overflow);
  sweep(run.sampler, run.request, run.journal);

  const std::vector<Measurement> rows = deep_rows(run);
  const Gbps target = SimulatedDevice::peak * 0.9;
  REQUIRE(rows.size() >= 10);
  for (const Measurement& row : rows)
    REQUIRE((row.status == Status::ok && row.point.variant == rows.front().point.variant &&
             row.point.group_size == rows.front().point.group_size));
  const Workgroups found = fewest_reaching(rows, target);
  const Workgroups truth = truly_fewest(run.device, kernel, target);
  CHECK((found >= truth && found.real() <= truth.real() * 1.03));
  CHECK(std::ranges::any_of(rows, [](const Measurement& row) { return row.point.groups == Workgroups{1}; }));
  CHECK(run.warnings.empty());
}

TEST_CASE("nothing deeper is built than the first variant that spills") {
  SimulatedRun run;
  run.request.kernels = {built_in_kernel("add")};
  give_registers(run.device, KiB * 512, Bytes{256}, Overflow::spills);
  sweep(run.sampler, run.request, run.journal);
  CHECK(deep_rows(run).at(0).point.variant.unroll == Unroll{4});
  CHECK(std::ranges::max(run.device.selected, {}, &Variant::unroll).unroll == Unroll{8});
}

TEST_CASE("a deep series finds a knee that only a narrow hump lifts over the threshold, through noise") {
  SimulatedRun run{Share{0.003}};
  give_registers(run.device, KiB * 512, KiB, Overflow::is_refused);
  run.device.bandwidth_of = [even = run.device.bandwidth_of](const Point& point) {
    return even(point) * (point.groups > Workgroups{17} && point.groups < Workgroups{60} ? 0.85 : 1);
  };
  sweep(run.sampler, run.request, run.journal);
  CHECK(fewest_reaching(deep_rows(run), SimulatedDevice::peak * 0.9) == Workgroups{14});
}

TEST_CASE("a sweep that is cut short in its deep series goes on with that series") {
  SimulatedRun whole;
  sweep(whole.sampler, whole.request, whole.journal);
  SimulatedRun resumed;
  resumed.journal.earlier.assign(whole.recorded.begin(), whole.recorded.end() - 5);
  sweep(resumed.sampler, resumed.request, resumed.journal);
  REQUIRE(resumed.recorded.size() == 5);
  CHECK(std::ranges::equal(resumed.recorded, std::span{whole.recorded}.last(5), {}, &Measurement::point,
                           &Measurement::point));
}

TEST_CASE("a depth that is wrong gets a row, and is not chosen") {
  SimulatedRun run;
  give_registers(run.device, KiB * 512, KiB, Overflow::is_refused);
  run.device.is_wrong = [](const Point& point) { return point.variant.unroll == Unroll{16}; };
  sweep(run.sampler, run.request, run.journal);
  std::set<std::pair<Unroll, Status>> kinds;
  for (const Measurement& row : deep_rows(run))
    kinds.emplace(row.point.variant.unroll, row.status);
  CHECK(kinds == std::set{std::pair{Unroll{8}, Status::ok}, std::pair{Unroll{16}, Status::wrong}});
}

TEST_CASE("a depth that does not build ends the walk, and fails no point") {
  SimulatedRun run;
  give_registers(run.device, KiB * 512, KiB, Overflow::is_refused);
  run.device.deepest_that_builds = Unroll{8};
  sweep(run.sampler, run.request, run.journal);
  REQUIRE_FALSE(deep_rows(run).empty());
  for (const Measurement& row : deep_rows(run))
    CHECK((row.status == Status::ok && row.point.variant.unroll == Unroll{8}));
}

TEST_CASE("after a crash its depth is left alone, and nothing is built ahead") {
  SimulatedRun run;
  give_registers(run.device, KiB * 512, KiB, Overflow::is_refused);
  const Point crashed{
      {"sum", ElementType::float32, Width{4}, Unroll{16}}, GiB, Workgroups{5}, GroupSize{512}};
  run.journal.earlier = {{crashed, Method::window, Status::failed}};
  sweep(run.sampler, run.request, run.journal);
  CHECK(deep_rows(run).at(0).point.variant.unroll == Unroll{8});
  CHECK_FALSE(run.device.selected.contains(crashed.variant));
  CHECK(run.device.launches_before_build.empty());
}

TEST_CASE("a deep series that outdoes the wide variant is measured until it levels off") {
  SimulatedRun run;
  give_registers(run.device, KiB * 512, KiB, Overflow::is_refused);
  run.device.bandwidth_of = [even = run.device.bandwidth_of](const Point& point) {
    return point.variant.unroll > Unroll{4} ? even(point) : std::min(even(point), Gbps{250});
  };
  sweep(run.sampler, run.request, run.journal);
  const std::vector<Measurement> rows = deep_rows(run);
  CHECK(fewest_reaching(rows, SimulatedDevice::peak * 0.9) == Workgroups{14});
  CHECK(std::ranges::max(rows, {}, &Measurement::point).point.groups >= Workgroups{28});
}

TEST_CASE("each type, size, hint and kernel gets one deep series, on any device and through noise") {
  const auto [units, slowest, noise] =
      GENERATE(table<std::uint64_t, double, double>({{1, 0, 0}, {2, 1000, 0.002}, {32, 0, 0.05}}));
  CAPTURE(units, slowest, noise);
  SimulatedRun run{Share{noise}};
  run.device.facts().compute_units = ComputeUnits{units};
  run.device.bandwidth_of = [least = Gbps{slowest}](const Point& point) {
    return std::max(least, SimulatedDevice::true_bandwidth(point));
  };
  run.request.kernels = {built_in_kernel("add"), built_in_kernel("sum")};
  run.request.sizes = {GiB, GiB * 2};
  run.request.group_sizes = {GroupSize{256}};
  run.request.axes["type"] = {"float", "double"};
  run.request.axes["hints"] = {"none", "nt-load"};
  sweep(run.sampler, run.request, run.journal);
  std::set<std::pair<Variant, Bytes>> series;
  for (const Measurement& row : deep_rows(run))
    series.emplace(row.point.variant, row.point.array);
  CHECK(series.size() == 16);
}

TEST_CASE("a CPU, a cached array and a grid that the user gave get no deep series") {
  SimulatedRun run;
  SECTION("a CPU") {
    run.device.facts().kind = DeviceKind::cpu;
  }
  SECTION("a cached array") {
    run.request.sizes = {MiB};
  }
  SECTION("counts") {
    run.request.groups = {Workgroups{1}, Workgroups{64}};
  }
  SECTION("a width") {
    run.request.axes["width"] = {"4"};
  }
  sweep(run.sampler, run.request, run.journal);
  CHECK_FALSE(run.recorded.empty());
  CHECK(deep_rows(run).empty());
}

}  // namespace clsweep
