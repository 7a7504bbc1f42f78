#pragma once

// The memory systems of two AMD GPUs. The MI300X's figures are from the sample results of caps-tum/mt4g, and
// the MI210's from te42kyfo/gpu-benches. The first levels' bandwidths and the shape of the clock's ramp are
// assumed.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace clsweep {

struct ModelLevel {
  Bytes for_one_item;
  Bytes for_a_stream;
  double latency_ns;
  double gbps;
};

struct MemoryModel {
  std::string architecture;
  ComputeUnits units;
  std::vector<ModelLevel> levels;  // The last is memory.

  // Of a cache with random replacement, under reads that go round and round.
  static double hit_rate(Bytes footprint, Bytes cache) {
    double hits = 0;
    for (int round = 0; round < 200; ++round)
      hits = std::exp((hits - 1) * (footprint / cache));
    return footprint <= cache ? 1 : hits;
  }

  [[nodiscard]] double latency_ns(Bytes footprint) const {
    double time = 0;
    for (auto level = levels.rbegin(); level != levels.rend(); ++level)
      time = std::lerp(time, level->latency_ns, hit_rate(footprint, level->for_one_item));
    return time;
  }

  [[nodiscard]] Gbps bandwidth(Bytes footprint) const {
    double time = 0;
    for (auto level = levels.rbegin(); level != levels.rend(); ++level)
      time = std::lerp(time, 1 / level->gbps, hit_rate(footprint, level->for_a_stream));
    return Gbps{1 / time};
  }

  // The share of the full clock, which takes a quarter of a second of work to reach.
  static double speed_after(Seconds busy) { return std::min(1.0, 0.4 + 0.6 * (busy / Seconds{0.25})); }
};

inline MemoryModel mi300x_memory() {
  return {"gfx942",
          ComputeUnits{304},
          {{KiB * 32, KiB * 32, 55, 50'000},
           {MiB * 4, MiB * 32, 137, 15'424},
           {MiB * 256, MiB * 256, 236, 5798},
           {GiB * 192, GiB * 192, 428, 3962}}};
}

inline MemoryModel mi210_memory() {
  return {"gfx90a",
          ComputeUnits{104},
          {{KiB * 16, KiB * 16, 74, 10'000}, {MiB * 8, MiB * 8, 141, 5000}, {GiB * 64, GiB * 64, 385, 1350}}};
}

}  // namespace clsweep
