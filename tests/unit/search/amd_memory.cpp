// The sampler and the cache probe on the memory systems of AMD's GPUs.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

#include "support/amd_memory.hpp"
#include "support/catch.hpp"
#include "support/simulated_device.hpp"

namespace clsweep {
namespace {

// Keeps the most recently read MiB of a 1 GiB array of floats. At first those lie before `last_read`.
class RecentReads {
 public:
  RecentReads(MemoryModel model, int last_read) : model_(std::move(model)), blocks_(1024) {
    std::iota(blocks_.rbegin(), blocks_.rend(), 0);
    std::rotate(blocks_.begin(), blocks_.end() - last_read, blocks_.end());
  }

  // As a multiple of memory's, for a launch that latency limits.
  double speed_over(Window window) {
    constexpr std::uint64_t floats = MiB.value / sizeof(float);
    double time = 0;
    double reads = 0;
    for (auto block = window.first.value / floats; block * floats < (window.first + window.count).value;
         ++block) {
      const auto found = std::ranges::find(blocks_, block);
      const Bytes since = MiB * static_cast<std::uint64_t>(found - blocks_.begin() + 1);
      time += std::ranges::lower_bound(model_.levels, since, {}, &ModelLevel::for_a_stream)->latency_ns;
      ++reads;
      std::rotate(blocks_.begin(), found, found + 1);
    }
    return reads * model_.levels.back().latency_ns / time;
  }

 private:
  MemoryModel model_;
  std::vector<std::uint64_t> blocks_;
};

// As if each die's L2 were emptied between launches, to keep the dies coherent.
MemoryModel without_l2(MemoryModel model) {
  model.levels.erase(model.levels.begin() + 1);
  return model;
}

}  // namespace

TEST_CASE("rows wait for a clock that climbs slowly, at the start and after a build") {
  SimulatedRun run;
  Seconds woke{};
  run.device.speed_at = [&](Seconds now) { return MemoryModel::speed_after(now - woke); };
  const auto build = [&](const Point&) {
    std::this_thread::sleep_for(Seconds{0.03});
    woke = run.device.elapsed;
  };
  Sampler sampler{run.device, {}, run.watchdog, {build, [](const std::string&) {}}};
  for (const std::uint64_t size : {64U, 1024U}) {
    const Point point{{.kernel = "sum"}, GiB, Workgroups{8}, GroupSize{size}};
    CHECK(sampler.measure(run.request.kernels.front(), point).bandwidth().value().value ==
          Approx(SimulatedDevice::true_bandwidth(point).value).epsilon(0.005));
  }
}

TEST_CASE("on AMD, rows wait for a clock that jumps late") {
  SimulatedRun run;
  run.device.facts().vendor = Vendor::amd;
  run.device.speed_at = [](Seconds now) { return now < Seconds{0.25} ? 0.5 : 1.0; };
  const Point point{{.kernel = "sum"}, GiB, Workgroups{8}, GroupSize{64}};
  CHECK(run.sampler.measure(run.request.kernels.front(), point).bandwidth().value().value ==
        Approx(SimulatedDevice::true_bandwidth(point).value));
}

TEST_CASE("a clock that is up at once costs 50 ms, and only once") {
  SimulatedRun run;
  const auto build = [](const Point&) { std::this_thread::sleep_for(Seconds{0.03}); };
  Sampler sampler{run.device, {}, run.watchdog, {build, [](const std::string&) {}}};
  const auto time_for_a_point = [&] {
    const Seconds start = run.device.elapsed;
    sampler.measure(run.request.kernels.front(), {{.kernel = "sum"}, GiB, Workgroups{8}, GroupSize{64}});
    return (run.device.elapsed - start).count();
  };
  const double first = time_for_a_point();
  CHECK(first - time_for_a_point() == Approx(0.05).margin(0.002));
}

TEST_CASE("an array in a last cache that the driver does not report is cached, and a larger one is not") {
  const auto [model, in_cache, beyond] = GENERATE(std::tuple{mi300x_memory(), MiB * 512, GiB},
                                                  std::tuple{without_l2(mi300x_memory()), MiB * 512, GiB},
                                                  std::tuple{mi210_memory(), MiB * 16, MiB * 64});
  SimulatedDevice device;
  RecentReads reads{model, GENERATE(1024, 300, 600, 850)};
  const EventClock clock{device};
  device.speed_at = [&](Seconds busy) {
    return reads.speed_over(device.launched.back()) * MemoryModel::speed_after(busy);
  };
  CacheProbe probe;
  const auto is_cached = [&](Bytes array) { return probe.is_cached(device, clock, array); };
  CHECK(is_cached(in_cache));
  CHECK_FALSE(is_cached(beyond));
}

}  // namespace clsweep
