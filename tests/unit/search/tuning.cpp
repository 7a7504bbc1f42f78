#include "search/search_space.hpp"
#include "search/tune.hpp"
#include "support/catch.hpp"
#include "support/simulated_device.hpp"

namespace clsweep {
namespace {

std::vector<SearchResult> search_on(SimulatedRun& run, Seconds budget, Share threshold = Share{0.9}) {
  return tune(run.sampler, run.request, {budget, threshold, [&] { return run.device.elapsed; }}, run.journal);
}

// The fastest and the leanest of each search.
std::vector<Measurement> tune_on(SimulatedRun& run, Seconds budget, Share threshold = Share{0.9}) {
  std::vector<Measurement> winners;
  for (const SearchResult& result : search_on(run, budget, threshold))
    winners.insert(winners.end(), {result.fastest.value(), result.leanest.value()});
  return winners;
}

}  // namespace

TEST_CASE("tune finds the known optimum and the fewest groups, through noise and cliffs") {
  const Share noise{GENERATE(0.0, 0.003, 0.01)};
  // A group gives at most 32 KiB in 500 ns, or 65.5 GB/s.
  const auto [threshold, fewest] = GENERATE(table<double, std::uint64_t>({{0.9, 14}, {0.5, 8}}));
  SimulatedRun run{noise};
  const auto winners = tune_on(run, Seconds{20}, Share{threshold});
  REQUIRE(winners.size() == 2);
  const Measurement& fastest = winners[0];
  const Measurement& leanest = winners[1];
  CHECK(fastest.point.variant ==
        Variant{"sum", ElementType::float32, Width{4}, Unroll{8}, Layout::strided, "nt-load"});
  CHECK(SimulatedDevice::true_bandwidth(fastest.point) > SimulatedDevice::peak * 0.995);
  CHECK(fastest.timing->bandwidth.value == Approx(SimulatedDevice::peak.value).epsilon(0.01));
  CHECK(leanest.point.groups == Workgroups{fewest});
  CHECK((fastest.flags.has(Flag::fastest) && leanest.flags.has(Flag::leanest)));
  CHECK(run.device.elapsed < Seconds{20});
}

TEST_CASE("tune finds a knee that only a narrow hump lifts over the threshold") {
  // As on the H100, where deep variants saturate with few groups and then fall back with a few more.
  const Workgroups hump_ends{GENERATE(15U, 17U, 22U)};
  const Workgroups dip_ends{GENERATE(30U, 60U)};
  SimulatedRun run{Share{0.003}};
  run.device.bandwidth_of = [&](const Point& point) {
    const bool in_dip = point.groups > hump_ends && point.groups <= dip_ends;
    return SimulatedDevice::true_bandwidth(point) * (in_dip ? 0.85 : 1);
  };
  CHECK(tune_on(run, Seconds{20}).at(1).point.groups == Workgroups{14});
}

TEST_CASE("a long plateau just under the threshold is crossed in few steps") {
  SimulatedRun run;
  run.device.bandwidth_of = [](const Point& point) {
    return std::min(Gbps{50} * point.groups.real(), Gbps{point.groups < Workgroups{10'000} ? 895. : 1000.});
  };
  const Workgroups found = tune_on(run, Seconds{20}).at(1).point.groups;
  CHECK((found >= Workgroups{10'000} && found <= Workgroups{10'300}));
  CHECK(run.device.elapsed < Seconds{10});
}

TEST_CASE("the winners are measurements of their own, made after the search has seen the point") {
  SimulatedRun run{Share{0.01}};
  for (const Measurement& winner : tune_on(run, Seconds{20})) {
    const Measurement& first = *std::ranges::find(run.recorded, winner.point, &Measurement::point);
    CHECK(first.flags == Flags{});
    CHECK(first.timing->samples != winner.timing->samples);
    CHECK(winner.timing->samples.size() >= 15);
  }
}

TEST_CASE("tune keeps to a short budget and to the axes that were given") {
  SimulatedRun run;
  run.request.axes["width"] = {"2"};
  run.request.group_sizes = {GroupSize{96}};
  run.request.axes["hints"] = {""};
  CHECK(tune_on(run, Seconds{1}).size() == 2);
  CHECK(run.device.elapsed < Seconds{1.2});
  for (const Measurement& measurement : run.recorded) {
    const Point& point = measurement.point;
    REQUIRE((point.variant.width == Width{2} && point.group_size == GroupSize{96} &&
             point.variant.hints.empty()));
  }
}

TEST_CASE("on a CPU the search covers the array with groups only where they stride, or the user asks") {
  SimulatedRun run;
  DeviceInfo cpu = run.device.info();
  cpu.kind = DeviceKind::cpu;
  const auto groups_tried = [&](const DeviceInfo& device, Layout layout) {
    const SearchSpace space{run.request, run.request.kernels.front(), ElementType::float32, GiB, device};
    return space.launch({.kernel = "sum", .layout = layout}, 100'000, GroupSize{16}).groups.value;
  };
  CHECK(groups_tried(cpu, Layout::contiguous) == 32UL * 256);
  CHECK(groups_tried(cpu, Layout::strided) == 100'000);
  CHECK(groups_tried(run.device.info(), Layout::blocked) == 100'000);
  run.request.groups = {Workgroups{8192}, Workgroups{100'000}};
  CHECK(groups_tried(cpu, Layout::contiguous) == 100'000);
}

TEST_CASE("a search that the budget cuts short says so") {
  SimulatedRun hurried;
  SimulatedRun unhurried;
  const auto winners = tune_on(hurried, Seconds{0.1});
  CHECK_THAT(winners.at(0).note, mentions("a faster one may exist; raise --budget"));
  CHECK_THAT(winners.at(1).note, mentions("a leaner one may exist; raise --budget"));
  for (const Measurement& winner : tune_on(unhurried, Seconds{20}))
    CHECK(winner.note.empty());
}

TEST_CASE("a result says how its search ended, and a resumed run says the same without measuring") {
  const auto [budget, end] =
      GENERATE(table<double, SearchEnd>({{0.1, SearchEnd::out_of_budget}, {20, SearchEnd::complete}}));
  SimulatedRun run;
  const SearchResult first = search_on(run, Seconds{budget}).at(0);
  SimulatedRun resumed;
  resumed.journal.earlier = run.recorded;
  const SearchResult again = search_on(resumed, Seconds{20}).at(0);
  CHECK(resumed.recorded.empty());
  for (const SearchResult& result : {first, again}) {
    CHECK((result.fastest_end == end && result.leanest_end == end));
    CHECK(result.fastest.value().note == run.recorded.end()[-2].note);
    CHECK(result.leanest.value().point == run.recorded.back().point);
    CHECK(result.tried.size() == first.tried.size());
    CHECK_FALSE(result.captured);
  }
}

TEST_CASE("a result remembers a launch that failed before the run was resumed") {
  SimulatedRun run;
  const Point point = search_on(run, Seconds{20}).at(0).fastest.value().point;
  SimulatedRun resumed;
  resumed.journal.earlier = {run.sampler.measure(run.request.kernels.front(), point),
                             {.point = point, .status = Status::failed}};
  const SearchResult result = search_on(resumed, Seconds{20}).at(0);
  CHECK((result.tried.at(point).passed && result.tried.at(point).failed));
  CHECK(result.fastest.value().point != point);
  CHECK_FALSE(result.tried.at(result.fastest->point).failed);
  for (const Measurement& row : resumed.recorded)
    REQUIRE(result.tried.contains(row.point));
}

TEST_CASE("a search in which no launch works has no winners") {
  SimulatedRun run;
  run.request.groups = {*(run.device.wrong_at = Workgroups{14})};
  const SearchResult result = search_on(run, Seconds{20}).at(0);
  CHECK((!result.fastest && !result.leanest && result.fastest_end == SearchEnd::nothing_ran));
  CHECK(result.tried.begin()->second.failed);
}

TEST_CASE("when no lean launch reaches the threshold again, the leanest repeats the fastest") {
  SimulatedRun run;
  run.request.axes = {{"width", {"4"}}, {"hints", {""}}, {"layout", {"strided"}}, {"unroll", {"1"}}};
  run.request.group_sizes = {GroupSize{256}};
  // Only the search for the leanest tries one group, which is fast only the first time.
  run.device.bandwidth_of = [&](const Point& point) {
    const bool is_new = std::ranges::count(run.recorded, point, &Measurement::point) == 0;
    if (point.groups == Workgroups{1} && is_new)
      return Gbps{950};
    return Gbps{point.groups >= Workgroups{256} ? 1000. : 500.};
  };
  const SearchResult result = search_on(run, Seconds{60}).at(0);
  CHECK(result.leanest_end == SearchEnd::none_leaner_held);
  CHECK(result.leanest.value().point == result.fastest.value().point);
  CHECK(recorded_end(*result.leanest) == SearchEnd::none_leaner_held);
}

TEST_CASE("each length gets its own finish, timed by calls on data that no call before has touched") {
  SimulatedRun run{Share{0.002}, {.method = Method::queued}};
  run.request.axes["finish"] = {"launch", "last-group", "atomic", "host"};
  run.request.sizes = {KiB * 16, MiB * 64};
  // Atomics slow the long call by a tenth. The device has no order between groups.
  run.device.finish_cost = [](const Point& point) {
    return Seconds{point.variant.finish == Finish::atomic ? 7e-6 : 0};
  };
  const auto winners = tune_on(run, Seconds{60});
  REQUIRE(winners.size() == 4);
  CHECK(winners[0].point.variant.finish == Finish::atomic);
  CHECK(winners[0].timing->typical.count() == Approx(7.3e-6).epsilon(0.04));
  CHECK(winners[2].point.variant.finish == Finish::launch);
  CHECK(winners[2].timing->bandwidth.value == Approx(SimulatedDevice::peak.value).epsilon(0.01));
  CHECK(std::ranges::count(run.recorded, Status::skipped, &Measurement::status) == 2);
  const auto overlap = [](const Window& before, const Window& next) {
    return next.first < before.first + before.count && before.first < next.first + next.count;
  };
  CHECK(std::ranges::adjacent_find(run.device.called, overlap) == run.device.called.end());
}

TEST_CASE("a waited call pays for its wait, and one that would take too long is skipped") {
  SimulatedRun run{Share{0}, {.method = Method::waited}};
  const Kernel& sum = run.request.kernels.front();
  const Variant variant{.kernel = "sum", .finish = Finish::launch};
  CHECK(run.sampler.measure(sum, {variant, KiB, Workgroups{1}, GroupSize{256}}).timing->typical.count() ==
        Approx(20.5e-6).epsilon(0.01));
  CHECK_THAT(run.sampler.measure(sum, {variant, GiB, Workgroups{1}, GroupSize{64}}).note,
             mentions("over half a second"));
  CHECK(run.device.elapsed < Seconds{0.5});
}

TEST_CASE("a lean call that takes too long rules out no fuller one") {
  SimulatedRun run{Share{0}, {.method = Method::queued}};
  run.request.axes = {
      {"finish", {"atomic"}}, {"width", {"1"}}, {"hints", {""}}, {"layout", {"strided"}}, {"unroll", {"1"}}};
  run.device.bandwidth_of = [](const Point& point) { return std::min(Gbps{100}, Gbps{point.groups.real()}); };
  const auto winners = tune_on(run, Seconds{600});
  CHECK(std::ranges::count(run.recorded, SkipCause::too_long, &Measurement::skip_cause) > 0);
  CHECK(winners.at(1).point.groups.real() == Approx(91).margin(2));
}

TEST_CASE("a launch with wrong results never wins") {
  SimulatedRun run;
  run.device.wrong_at = Workgroups{14};
  CHECK(tune_on(run, Seconds{20}).at(1).point.groups == Workgroups{15});
}

TEST_CASE("a winner's note counts the launches that the budget allowed") {
  CHECK_THAT(as_winner({}, Flag::fastest, SearchEnd::out_of_budget, 1).note, mentions("after 1 launch,"));
  CHECK_THAT(as_winner({}, Flag::leanest, SearchEnd::out_of_budget, 2).note, mentions("after 2 launches,"));
}

}  // namespace clsweep
