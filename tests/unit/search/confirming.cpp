#include <map>
#include <random>

#include "search/confirm.hpp"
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

// 16 groups against 32, which give 1,000 GB/s.
Challenge challenge_at(SimulatedRun& run, Gbps bandwidth) {
  const auto point = [](std::uint64_t groups) {
    return Point{{.kernel = "sum"}, MiB * 256, Workgroups{groups}, GroupSize{256}};
  };
  run.device.bandwidth_of = [=](const Point& one) { return one == point(16) ? bandwidth : Gbps{1000}; };
  return challenge(run.sampler, run.request.kernels.front(), point(16), point(32), Share{0.05});
}

}  // namespace

TEST_CASE("a challenger leads only by more than the margin, and only if it is right") {
  SimulatedRun run{Share{0.002}};
  CHECK(challenge_at(run, Gbps{1100}).lead == Lead::clear);
  CHECK(challenge_at(run, Gbps{1030}).lead == Lead::none);
  run.device.wrong_at = Workgroups{16};
  CHECK(challenge_at(run, Gbps{2000}).lead == Lead::none);
}

TEST_CASE(
    "one disturbed run neither takes a clear lead away nor gives one, however few samples are asked for") {
  const auto [bandwidth, lead] = GENERATE(table<double, Lead>({{1200, Lead::clear}, {1000, Lead::none}}));
  const double slowness = GENERATE(0.2, 5.0);
  for (std::size_t from_the_end = 1; from_the_end <= 32; ++from_the_end) {
    const Settings settings{.method = Method::full, .samples = 1};
    SimulatedRun quiet{Share{0}, settings};
    challenge_at(quiet, Gbps{bandwidth});
    SimulatedRun run{Share{0}, settings};
    run.device.slowness_at = [&](Window) {
      return run.device.launched.size() == quiet.device.launched.size() + 1 - from_the_end ? slowness : 1;
    };
    const Challenge met = challenge_at(run, Gbps{bandwidth});
    CHECK(met.challenger.timing.value().samples.size() == 8);
    CHECK(met.lead == lead);
  }
}

TEST_CASE("noise seldom gives one of two equal launches a clear lead") {
  SimulatedRun run{Share{0.3}, {.samples = 8}};
  std::map<Lead, int> leads;
  for (int trial = 0; trial < 200; ++trial)
    ++leads[challenge_at(run, Gbps{1000}).lead];
  CHECK(leads[Lead::likely] > 40);
  CHECK(leads[Lead::clear] <= 12);
}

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
    const SearchResult found = tune(run.sampler, run.request,
                                    {Seconds{5}, Share{0.9}, [&] { return run.device.elapsed; }}, run.journal)
                                   .at(0);
    const double share = found.leanest.value().timing->bandwidth / found.fastest.value().timing->bandwidth;
    CHECK((share >= 0.9 && share <= 1));
    CHECK(SimulatedDevice::true_bandwidth(found.fastest->point) > SimulatedDevice::peak * 0.8);
  }
}

}  // namespace clsweep
