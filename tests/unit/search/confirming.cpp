#include <random>

#include "search/tune.hpp"
#include "support/catch.hpp"
#include "support/simulated_device.hpp"

namespace clsweep {
namespace {

// Spells at full and at half speed, as when another process comes and goes.
std::function<double(Seconds)> busy_machine(unsigned seed, Seconds spell) {
  return [=](Seconds now) {
    return std::minstd_rand{
               static_cast<unsigned>(std::mt19937{seed + static_cast<unsigned>(now / spell) * 977}())}() %
                       2 ==
                   0
               ? 1.0
               : 0.5;
  };
}

void ask_for_a_plateau(SimulatedRun& run) {
  run.request.axes["width"] = {"4"};
  run.request.group_sizes = {GroupSize{256}};
  for (std::uint64_t groups = 16; groups < 36; ++groups)
    run.request.groups.emplace_back(groups);
  run.device.bandwidth_of = [](const Point&) { return Gbps{1000}; };
}

}  // namespace

TEST_CASE(
    "a sweep measures again a point that a burst made look like a cliff or a peak, and it keeps one row") {
  const double factor = GENERATE(0.7, 1.3);
  SimulatedRun run{Share{0.002}};
  ask_for_a_plateau(run);
  run.device.bandwidth_of = [&](const Point& point) {
    const bool first_time = std::ranges::count(run.recorded, point, &Measurement::point) == 0;
    return Gbps{point.groups == Workgroups{25} && first_time ? 1000 * factor : 1000};
  };
  sweep(run.sampler, run.request, run.journal);
  REQUIRE(run.recorded.size() == 20);
  for (const Measurement& measurement : run.recorded)
    CHECK(measurement.bandwidth().value().value == Approx(1000).epsilon(0.01));
}

TEST_CASE("rivals take turns, and more of them on a noisy machine") {
  const auto turns_with = [](Share noise) {
    SimulatedRun run{noise};
    ask_for_a_plateau(run);
    sweep(run.sampler, run.request, run.journal);
    CHECK(run.revised.at(0).timing->samples.size() == run.revised.at(1).timing->samples.size());
    return run.revised.at(0).timing->samples.size();
  };
  CHECK(turns_with(Share{0.001}) == 5);
  CHECK(turns_with(Share{0.1}) >= 15);
}

TEST_CASE("on a busy machine the leanest launch is never faster than the fastest") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SimulatedRun run{Share{0.02}};
    run.device.speed_at = busy_machine(seed, Seconds{0.3});
    const auto winners = tune(run.sampler, run.request,
                              {Seconds{5}, Share{0.9}, [&] { return run.device.elapsed; }}, run.journal);
    const double share = winners.at(1).timing->bandwidth / winners.at(0).timing->bandwidth;
    CHECK((share >= 0.9 && share <= 1));
    CHECK(SimulatedDevice::true_bandwidth(winners[0].point) > SimulatedDevice::peak * 0.8);
  }
}

}  // namespace clsweep
