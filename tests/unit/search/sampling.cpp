#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

#include "support/catch.hpp"
#include "support/simulated_device.hpp"

namespace clsweep {
namespace {

Point plain_sum(std::uint64_t groups, std::uint64_t size) {
  return {{.kernel = "sum"}, GiB, Workgroups{groups}, GroupSize{size}};
}

Measurement measure_on(SimulatedRun& run, const Point& point) {
  return run.sampler.measure(run.request.kernels.front(), point);
}

}  // namespace

TEST_CASE("a default sweep finds the device's true curve, with each point once and checked") {
  SimulatedRun run;
  sweep(run.sampler, run.request, run.journal);
  std::set<Point> points;
  for (const Measurement& measurement : run.recorded) {
    INFO(describe(measurement.point));
    REQUIRE(measurement.bandwidth().value().value ==
            Approx(SimulatedDevice::true_bandwidth(measurement.point).value));
    REQUIRE(points.insert(measurement.point).second);
  }
  CHECK(points.size() > 100);
  CHECK(run.device.checked.size() >= points.size() + run.revised.size());  // Trials of depths have no rows.
  CHECK(points.contains(plain_sum(65, 1024)));
  CHECK(points.contains(plain_sum(1 << 18, 1024)));

  // The wide variant reaches 90% between 8 and 16 groups of 512.
  const auto on_the_lattice = [](const Point& point) { return point.groups == Workgroups{14}; };
  CHECK(std::ranges::any_of(points, on_the_lattice));
}

TEST_CASE("a device that the system resets is given no long launch") {
  const bool has_windows = GENERATE(true, false);
  SimulatedRun run{{}, {.method = Method::full}};
  run.device.facts().reset_after = Seconds{2};
  Kernel kernel = built_in_kernel("sum");
  kernel.asks_for_its_size = true;
  if (!has_windows)
    std::erase_if(kernel.arguments, [](const Argument& one) { return one.role == Role::first; });
  // One group of 64 would take 2.1 s, and 16 of them 0.13 s.
  const Measurement slow = run.sampler.measure(kernel, plain_sum(1, 64));
  CHECK(slow.skip_cause == SkipCause::too_long);
  CHECK(run.device.longest_launch < Seconds{0.5});
  CHECK(run.sampler.measure(kernel, plain_sum(16, 64)).status == Status::ok);

  run.device.facts().reset_after.reset();
  CHECK(run.sampler.measure(kernel, plain_sum(1, 64)).status == Status::ok);
  CHECK(run.device.longest_launch > Seconds{2});
}

TEST_CASE("a finalist that is too long to observe there says so") {
  SimulatedRun run{{}, {.method = Method::full}};
  run.device.facts().reset_after = Seconds{2};
  Kernel kernel = built_in_kernel("sum");
  kernel.author = Author::user;
  const Measurement lean = run.sampler.measure(kernel, plain_sum(16, 64), Effort::thorough);
  CHECK(lean.flags.has(Flag::unchecked));
  CHECK_THAT(lean.note, mentions("not observed"));
  CHECK(run.sampler.measure(kernel, plain_sum(65'536, 256), Effort::thorough).note.empty());
}

TEST_CASE("the order of a sweep's points does not follow the grid") {
  SimulatedRun run;
  run.request.group_sizes = {GroupSize{64}};
  run.request.axes["width"] = {"1"};
  for (std::uint64_t groups = 1; groups <= 100; ++groups)
    run.request.groups.emplace_back(groups);
  sweep(run.sampler, run.request, run.journal);
  const auto low = [](const Measurement& measurement) { return measurement.point.groups <= Workgroups{50}; };
  const auto early = std::count_if(run.recorded.begin(), run.recorded.begin() + 50, low);
  CHECK((early >= 15 && early <= 35));
}

TEST_CASE("one work-item gets short launches, each on elements that none has touched") {
  SimulatedRun run;
  const Timing timing = measure_on(run, plain_sum(1, 1)).timing.value();
  CHECK((timing.typical > Seconds{0.25e-3} && timing.typical < Seconds{1e-3}));
  std::vector<Window> windows = run.device.launched;
  windows.push_back(run.device.checked.at(0));
  CHECK(windows.back().count * 4 == Elements{timing.bytes_per_launch.value});
  std::ranges::sort(windows, {}, &Window::first);
  for (std::size_t i = 1; i < windows.size(); ++i)
    REQUIRE(windows[i].first >= windows[i - 1].first + windows[i - 1].count);
}

TEST_CASE("the whole array gives the same figure as a window, and a warning for long launches") {
  SimulatedRun windowed;
  SimulatedRun whole{{}, {.method = Method::full, .samples = 3}};
  const Timing timing = measure_on(whole, plain_sum(1, 64)).timing.value();
  CHECK(timing.bytes_per_launch == GiB);
  CHECK(timing.samples.size() == 3);
  CHECK(timing.bandwidth.value == Approx(measure_on(windowed, plain_sum(1, 64)).timing->bandwidth.value));
  CHECK_THAT(whole.warnings.at(0), mentions("100 ms"));
  CHECK(windowed.warnings.empty());
}

TEST_CASE("where a part of the array is 10% slower, windows are within 3% of the whole") {
  const double slow_part = GENERATE(0.33, 0.48, 0.6);
  SimulatedRun run;
  const Elements array = elements_in(GiB, ElementType::float32);
  run.device.slowness_at = [&](Window window) {
    return 1 + 0.1 * std::clamp((slow_part - window.first / array) / (window.count / array), 0.0, 1.0);
  };
  for (std::uint64_t groups = 1; groups <= 40; ++groups) {
    const Point point = plain_sum(groups, 256);
    const Gbps whole = SimulatedDevice::true_bandwidth(point) / (1 + 0.1 * slow_part);
    REQUIRE(measure_on(run, point).bandwidth().value().value == Approx(whole.value).epsilon(0.03));
  }
}

TEST_CASE("a launch's start and end weigh on a window only as they do on the whole array") {
  SimulatedRun run;
  run.device.start_and_end = Seconds{8e-6};
  for (std::uint64_t groups = 1; groups <= 1024; groups *= 2) {
    const Point point = plain_sum(groups, 256);
    const Seconds steady{GiB.real() / SimulatedDevice::true_bandwidth(point).value / 1e9};
    const Gbps whole = GiB / (steady + run.device.start_and_end);
    const Timing timing = measure_on(run, point).timing.value();
    REQUIRE(timing.bandwidth.value == Approx(whole.value).epsilon(1e-6));
    REQUIRE((timing.bytes_per_launch / timing.typical).value == Approx(whole.value).epsilon(1e-6));
  }
}

TEST_CASE("a driver that holds up a launch for each build ahead costs no point and keeps its timer") {
  SimulatedRun run;
  run.device.builds_hold_up_launches = true;
  run.request.groups = {Workgroups{2}};
  run.request.group_sizes = {GroupSize{64}};
  run.request.axes["width"] = {"1", "2", "4", "8"};
  run.request.axes["unroll"] = {"1", "2", "3", "4", "5", "6", "7", "8"};
  sweep(run.sampler, run.request, run.journal);
  CHECK(run.recorded.size() == 32);
  CHECK(run.warnings.empty());
  for (const Measurement& one : run.recorded)
    REQUIRE(one.bandwidth().value().value == Approx(SimulatedDevice::true_bandwidth(one.point).value));
}

TEST_CASE("a GPU's second kernel is asked for before its first is measured") {
  SimulatedRun run;
  run.request.kernels = {built_in_kernel("add"), built_in_kernel("sum")};
  run.request.groups = {Workgroups{1}, Workgroups{2}};
  sweep(run.sampler, run.request, run.journal);
  CHECK(run.device.launches_before_build == std::vector<std::size_t>(4, 0));
  CHECK(std::ranges::is_sorted(run.recorded, {},
                               [](const Measurement& one) { return one.point.variant.kernel; }));
}

TEST_CASE("noise brings more samples, then the flag") {
  SimulatedRun quiet;
  SimulatedRun noisy{Share{0.3}};
  const Measurement steady = measure_on(quiet, plain_sum(8, 256));
  const Measurement unsteady = measure_on(noisy, plain_sum(8, 256));
  CHECK(steady.timing.value().samples.size() == 5);
  CHECK(unsteady.timing.value().samples.size() > 5);
  CHECK_FALSE(steady.flags.has(Flag::noisy));
  CHECK(unsteady.flags.has(Flag::noisy));
}

TEST_CASE("a timer that goes wrong in mid-run gives way to the host's clock") {
  SimulatedRun run;
  run.device.timer_scale = GENERATE(1.0 / 42, 0.9, 20.0, 0.0, -1.0);
  const Timing timing = measure_on(run, plain_sum(8, 256)).timing.value();
  CHECK(timing.timer == Timer::host);
  CHECK(timing.bandwidth.value ==
        Approx(SimulatedDevice::true_bandwidth(plain_sum(8, 256)).value).epsilon(0.01));
}

TEST_CASE("a point that fails its check, or cannot run, has a reason and no figure") {
  SimulatedRun run;
  run.device.wrong_at = Workgroups{2};
  const Measurement wrong = measure_on(run, plain_sum(2, 64));
  CHECK((wrong.status == Status::wrong && !wrong.timing && wrong.note == "one element is wrong"));
  const Measurement skipped = measure_on(run, plain_sum(1, 2048));
  CHECK((skipped.status == Status::skipped && !skipped.timing));
  CHECK_THAT(skipped.note, mentions("1024"));
}

TEST_CASE("a skipped point says whether it was ruled out or the driver refused it") {
  SimulatedRun run;
  const auto cause = [&](Unroll unroll, GroupSize size) {
    return run.sampler
        .measure(run.request.kernels.front(),
                 {{.kernel = "sum", .unroll = unroll}, GiB, Workgroups{32}, size})
        .skip_cause;
  };
  CHECK(cause(Unroll{1}, GroupSize{2048}) == SkipCause::impossible);
  CHECK(cause(Unroll{16}, GroupSize{1024}) == SkipCause::refused);
  CHECK_FALSE(cause(Unroll{1}, GroupSize{1024}));
}

}  // namespace clsweep
