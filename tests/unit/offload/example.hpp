#pragma once

#include "core/offload_study.hpp"

namespace clsweep::offload {

// Round costs, so that the right answers can be worked out by hand. For each million elements a trip takes
// 1 ms to allocate and 9 ms to copy, the kernel 0.1 ms and all cores 2.11 ms. A launch takes 0.01 ms and
// start-up 0.5 s. Sizes are 1, 4 and 16 million; the job has 1 million.
inline Study example_study(std::uint64_t repeats) {
  Study study{.timestamp = "2026-01-01T00:00:00Z",
              .source = {"node", "=Card, \"the best\"", "0000:01:00.0"},
              .host_threads = 8,
              .job = {Workload::add, {1, 1'000'000}, Repeats{repeats}},
              .capacity = Elements{1'000'000'000},
              .first_platform = Seconds{0.25},
              .cold_build = Seconds{1},
              .one_core = Seconds{0.008}};
  study.startup[Phase::platform] = Seconds{0.25};
  study.startup[Phase::context] = Seconds{0.125};
  study.startup[Phase::shutdown] = Seconds{0.125};
  for (const std::uint64_t millions : {1U, 4U, 16U}) {
    const auto scale = static_cast<double>(millions);
    SizeCosts costs{.shape = {1, millions * 1'000'000}, .all_cores = Seconds{2.11e-3 * scale}};
    costs.device[Phase::first_touch] = Seconds{1e-3 * scale};
    costs.device[Phase::upload] = Seconds{6e-3 * scale};
    costs.device[Phase::download] = Seconds{3e-3 * scale};
    costs.device[Phase::launch] = Seconds{1e-5};
    costs.device[Phase::kernel] = Seconds{1e-4 * scale};
    study.sizes.push_back(costs);
  }
  for (const Direction direction : values_of<Direction>())
    study.transfers.push_back({HostMemory::pinned, direction, Bytes{1'000'000}, Seconds{1e-4}});
  return study;
}

}  // namespace clsweep::offload
