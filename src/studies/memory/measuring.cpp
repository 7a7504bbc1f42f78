#include "studies/memory/measuring.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include <fmt/format.h>

#include "base/statistics.hpp"
#include "device/faults.hpp"
#include "measure/timing.hpp"

namespace clsweep::memory {
namespace {

constexpr Seconds probe_launch_time{2.5e-3};
constexpr Seconds longest_warming_lap{0.25};
constexpr std::size_t probe_samples = 9;
// llvmpipe ends a loop at 65,535 rounds, and a quarter more may lead in.
constexpr std::uint64_t most_chase_rounds = 48'000;
constexpr Tiles most_tiles_read{1ULL << 28};

// Does so many steps of work in one checked launch, going on from where the last one ended.
using ProbeLaunch = std::function<Seconds(std::uint64_t steps)>;

struct Pace {
  std::uint64_t steps;  // That take about `probe_launch_time`.
  Seconds per_step;
};

// Launches grow from one step, at most eightfold each time, so none is long on any device.
Pace find_pace(const ProbeLaunch& launch, std::uint64_t most_steps) {
  const Seconds idle = std::min(launch(0), launch(0));
  for (std::uint64_t steps = 1;; steps = std::min(steps * 8, most_steps)) {
    const auto long_enough = [&](Seconds time) { return time >= probe_launch_time / 4; };
    Seconds time = launch(steps) - idle;
    if (long_enough(time))  // Or the host was busy.
      time = std::min(time, launch(steps) - idle);
    if (long_enough(time)) {
      const Seconds per_step = time / static_cast<double>(steps);
      const auto wanted = static_cast<std::uint64_t>(probe_launch_time / per_step);
      return {std::clamp<std::uint64_t>(wanted, 1, most_steps), per_step};
    }
    if (steps == most_steps)
      return {steps, std::max(time, Seconds{0}) / static_cast<double>(steps)};
  }
}

struct StepTime {
  Estimate<Seconds> time;
  bool noisy;
};

// A launch of `lead` steps is subtracted from one of `lead + steps`. That takes out the cost of launching,
// and of refilling a first-level cache, which a GPU empties between launches. The shortest is subtracted, so
// that a busy host never flatters the device.
StepTime time_per_step(const ProbeLaunch& launch, std::uint64_t lead, std::uint64_t steps) {
  std::vector<double> times;
  Seconds overhead = Seconds::max();
  for (std::size_t i = 0; i < probe_samples; ++i) {
    overhead = std::min(overhead, launch(lead));
    times.push_back(launch(lead + steps).count());
  }
  const bool resolved = overhead.count() < std::ranges::min(times);
  for (double& time : times)
    time = (time - (resolved ? overhead.count() : 0)) / static_cast<double>(steps);
  const stats::Range range = stats::median_interval(times).value();
  return {.time = {Seconds{stats::median(times)}, Seconds{range.low}, Seconds{range.high}},
          .noisy = !resolved || stats::relative_error(times).value() > noisy_error.value};
}

void measure_reading(Probe& probe, TileSums& sums, MemoryRow& row) {
  const Tiles lap{row.footprint.value / tile_size.value};
  const Tiles run = probe.run_length(lap);
  probe.fill(lap);
  Tiles next{0};
  const ProbeLaunch launch = [&](std::uint64_t runs) {
    const Tiles count = run * runs;
    const Checksum expected = sums.of(lap, next, count);
    const auto [checksum, time] = probe.read(lap, next, count);
    if (checksum != expected)
      throw Mismatch(fmt::format("reading gave the checksum {}, not {}", checksum.value, expected.value));
    next = Tiles{(next + count).value % lap.value};
    return time;
  };
  const std::uint64_t most_runs = most_tiles_read.value / run.value;
  const auto [time, noisy] = time_per_step(launch, 0, find_pace(launch, most_runs).steps);
  const Bytes moved = tile_size * run.value;
  row.bandwidth = {.median = moved / time.median, .low = moved / time.high, .high = moved / time.low};
  if (noisy)
    row.flags.set(Flag::noisy);
}

void measure_chasing(Probe& probe, MemoryRow& row) {
  const Chain chain{row.footprint, probe.cache_line()};
  probe.link(chain);
  Hops place{0};
  const ProbeLaunch launch = [&](std::uint64_t rounds) {
    const Hops length = hops_per_round * rounds;
    const auto [walk, time] = probe.chase(chain.at(place), length);
    if (const Walk expected = chain.walk(place, length); walk != expected)
      throw Mismatch(fmt::format("the chase ended at word {} with the checksum {}, not at {} with {}",
                                 walk.end.value, walk.checksum.value, expected.end.value,
                                 expected.checksum.value));
    place = place + length;
    return time;
  };
  const std::uint64_t lap_rounds = divide_up(chain.lap().value, hops_per_round.value);
  Pace pace = find_pace(launch, most_chase_rounds);
  // A real lap draws the chain into the caches nearest to the work-item. For a chain too long for that, the
  // order in which it was written stands in.
  if (place < chain.lap() && pace.per_step * static_cast<double>(lap_rounds) <= longest_warming_lap) {
    while (place < chain.lap())
      launch(pace.steps);
    pace = find_pace(launch, most_chase_rounds);
  }
  const auto [time, noisy] = time_per_step(launch, lap_rounds <= pace.steps / 4 ? lap_rounds : 0, pace.steps);
  const double hops = hops_per_round.real();
  row.latency = {.median = time.median / hops, .low = time.low / hops, .high = time.high / hops};
  if (noisy)
    row.flags.set(Flag::noisy);
}

}  // namespace

std::vector<Bytes> footprints_up_to(Bytes largest) {
  const Bytes last = largest / tile_size.value * tile_size.value;
  std::vector<Bytes> footprints;
  for (Bytes size = tile_size; size < last;
       size = size + std::max(tile_size, Bytes{std::bit_floor(size.value) / 4}))
    footprints.push_back(size);
  footprints.push_back(last);
  return footprints;
}

// The runs of all groups that a GPU holds at once must not reach round a footprint that exceeds its caches,
// or groups that drift together share their reads. A first-level cache is so fast that starting groups for
// such short runs would set the pace.
Tiles run_length_on(const DeviceInfo& device, Tiles lap) {
  if (device.kind == DeviceKind::cpu)
    return Tiles{64};
  if (lap <= Tiles{64})
    return Tiles{256};
  if (device.vendor != Vendor::amd || tile_size * lap.value <= MiB * 8)
    return Tiles{16};
  // AMD's L2 is small beside the eight groups on each unit. A group takes four tiles at a time.
  return Tiles{
      std::clamp<std::uint64_t>(std::bit_floor(lap.value / (device.compute_units.value * 8)), 4, 16)};
}

void warm_up(Probe& probe, TileSums& sums) {
  // Counted, not timed: the first pass may be spent in the driver's compiler, with the device idle.
  clsweep::warm_up(3, 20, [&] {
    const auto latency = measure_footprint(probe, sums, tile_size).latency;
    return WarmingStep{latency ? latency->median : Nanoseconds{}};
  });
}

MemoryRow measure_footprint(Probe& probe, TileSums& sums, Bytes footprint) {
  MemoryRow row{.footprint = footprint, .stride = probe.cache_line()};
  try {
    measure_reading(probe, sums, row);
    measure_chasing(probe, row);
  } catch (const Mismatch& wrong) {
    return {.footprint = footprint, .stride = row.stride, .status = Status::wrong, .note = wrong.what()};
  }
  return row;
}

}  // namespace clsweep::memory
