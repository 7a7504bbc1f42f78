// The chain, and the measuring of a simulated device.

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "studies/memory/measuring.hpp"
#include "support/amd_memory.hpp"
#include "support/catch.hpp"

namespace clsweep::memory {
namespace {

enum class Defect { none, short_chase, lost_tile };

// A launch costs 30 us, and its first lap of a small chain misses the first-level cache.
class SimulatedProbe final : public Probe {
 public:
  SimulatedProbe(Nanoseconds latency, Gbps bandwidth, Defect defect = Defect::none)
      : latency_(latency), bandwidth_(bandwidth), defect_(defect) {}

  [[nodiscard]] Bytes cache_line() const override { return Bytes{128}; }
  [[nodiscard]] Tiles run_length(Tiles /*lap*/) const override { return Tiles{16}; }
  void fill(Tiles /*lap*/) override {}
  void link(const Chain& chain) override {
    chain_ = chain;
    place_ = Hops{0};
  }

  Launched<Checksum> read(Tiles lap, Tiles first, Tiles count) override {
    const Tiles lost{defect_ == Defect::lost_tile && count.value > 1000 ? 1U : 0U};
    return {sums_.of(lap, first, count - lost),
            launched(Seconds{count.real() * tile_size.real() / bandwidth_.value / 1e9})};
  }

  Launched<Walk> chase(WordIndex start, Hops length) override {
    REQUIRE(start == chain_.at(place_));
    longest_chase = std::max(longest_chase, length);
    // Whole laps are left out, so the end is right and only the checksum can tell.
    const Hops done = defect_ == Defect::short_chase ? Hops{length.value % chain_.lap().value} : length;
    const Walk walk = chain_.walk(place_, done);
    place_ = place_ + length;
    return {walk, launched(latency_ * (length + std::min(length, chain_.lap()) * 6).real())};
  }

  Seconds longest_launch{0};
  Hops longest_chase;
  std::function<double(Seconds)> speed_after = [](Seconds) { return 1.0; };

 private:
  Seconds launched(Seconds work) {
    longest_launch = std::max(longest_launch, work);
    work /= speed_after(busy_);
    busy_ += work;
    return work + Seconds{30e-6};
  }

  Seconds busy_{0};

  Nanoseconds latency_;
  Gbps bandwidth_;
  Defect defect_;
  Chain chain_{tile_size, Bytes{128}};
  Hops place_;
  TileSums sums_;
};

// The share of reads that an L2 of 8 MiB serves, on a GPU whose groups start in order and then drift apart.
double share_from_l2(const DeviceInfo& device, Tiles lap) {
  const std::uint64_t run = run_length_on(device, lap).value;
  constexpr std::uint64_t step = 4;
  std::mt19937 random{3};
  std::lognormal_distribution step_time{0.0, 0.3};
  std::multimap<double, std::uint64_t> due;  // Each resident group's next tile.
  std::uint64_t next_group = 0;
  for (; next_group < device.compute_units.value * 8; ++next_group)
    due.emplace(static_cast<double>(next_group) * 1e-3, run * next_group);
  std::vector<std::uint64_t> leaves_at(lap.value / step);  // In misses: the oldest line goes first.
  std::uint64_t misses = 0;
  constexpr int reads = 30'000;
  for (int read = 0; read < reads; ++read) {
    const auto [time, tile] = *due.begin();
    due.erase(due.begin());
    if (std::uint64_t& leaves = leaves_at[tile % lap.value / step]; leaves <= misses)
      leaves = ++misses + 2048 / step;
    due.emplace(time + step_time(random), (tile + step) % run == 0 ? run * next_group++ : tile + step);
  }
  return 1 - static_cast<double>(misses) / reads;
}

}  // namespace

TEST_CASE("an MI210's groups do not share reads of a footprint well beyond its L2") {
  DeviceInfo device{.vendor = Vendor::amd, .compute_units = mi210_memory().units};
  for (const std::uint64_t mebibytes : {20U, 28U, 56U})
    CHECK(share_from_l2(device, Tiles{mebibytes * 256}) < 0.03);
  device.vendor = Vendor::nvidia;  // With the longer runs that suit a larger L2, they would.
  CHECK(share_from_l2(device, Tiles{5120}) > 0.1);
}

TEST_CASE("the warm-up outlasts a clock that climbs for a quarter of a second") {
  SimulatedProbe probe{Nanoseconds{55}, Gbps{3000}};
  probe.speed_after = MemoryModel::speed_after;
  TileSums sums;
  warm_up(probe, sums);
  CHECK(std::abs(measure_footprint(probe, sums, tile_size).bandwidth.value().median.value - 3000) < 3);
}

TEST_CASE("a chain visits every node once, with no stride for a prefetcher to learn") {
  for (const Bytes footprint : {KiB * 4, KiB * 12, KiB * 28, KiB * 640}) {
    const Chain chain{footprint, Bytes{64}};
    std::set<std::uint32_t> nodes;
    std::set<std::uint32_t> strides;
    for (Hops place{0}; place < chain.lap(); ++place.value) {
      nodes.insert(chain.at(place).value);
      strides.insert((chain.at(place + Hops{1}) - chain.at(place)).value);
    }
    CHECK(nodes.size() == footprint.value / 64);
    CHECK(*nodes.rbegin() * word_size.value == footprint.value - 64);
    CHECK(strides.size() > nodes.size() / 2);
  }
}

TEST_CASE("a walk's checksum is the sum of its hops") {
  const Chain chain{KiB * 12, Bytes{128}};
  Checksum sum;
  for (std::uint64_t hops = 1; hops < 300; ++hops) {
    sum.value += chain.at(Hops{50 + hops}).value;
    REQUIRE(chain.walk(Hops{50}, Hops{hops}).checksum == sum);
  }
}

TEST_CASE("footprints meet the usual cache sizes and end at the largest") {
  const auto footprints = footprints_up_to(MiB * 50 + Bytes{7});
  for (const Bytes size : {KiB * 4, KiB * 48, KiB * 1280, MiB * 40, MiB * 48})
    CHECK(std::ranges::count(footprints, size) == 1);
  CHECK(footprints.back() == MiB * 50);
}

TEST_CASE("the cost of launching and of a cold first lap stays out of the figures") {
  SimulatedProbe probe{Nanoseconds{21}, Gbps{3000}};
  TileSums sums;
  const MemoryRow row = measure_footprint(probe, sums, KiB * 224);
  CHECK(std::abs(row.latency.value().median.count() - 21) < 1e-6);
  CHECK(std::abs(row.bandwidth.value().median.value - 3000) < 1e-3);
  CHECK(row.flags == Flags{});
}

TEST_CASE("launches stay short and loops bounded on the slowest and the fastest device") {
  TileSums sums;
  SimulatedProbe slow{Nanoseconds{20'000}, Gbps{0.01}};
  CHECK(measure_footprint(slow, sums, MiB).status == Status::ok);
  CHECK(slow.longest_launch < Seconds{0.1});
  SimulatedProbe fast{Nanoseconds{0.2}, Gbps{1e5}};
  CHECK(measure_footprint(fast, sums, MiB).status == Status::ok);
  CHECK(fast.longest_chase.value / hops_per_round.value < 65'535);
}

TEST_CASE("a device that skips work gives no figure") {
  SimulatedProbe probe{Nanoseconds{21}, Gbps{3000}, GENERATE(Defect::short_chase, Defect::lost_tile)};
  TileSums sums;
  const MemoryRow row = measure_footprint(probe, sums, KiB * 64);
  CHECK(row.status == Status::wrong);
  CHECK_FALSE(row.latency);
  CHECK_FALSE(row.bandwidth);
}

}  // namespace clsweep::memory
