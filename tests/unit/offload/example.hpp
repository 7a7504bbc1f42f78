#pragma once

#include "studies/offload/model.hpp"

namespace clsweep::offload {

// Round costs, so that the right answers can be worked out by hand. For each million elements a trip takes
// 1 ms to allocate and 9 ms to copy, the kernel 0.1 ms and all cores 2.11 ms. A launch takes 0.01 ms and
// start-up 0.5 s. Sizes are 1, 4 and 16 million; the job has 1 million.
inline Survey example_survey(std::uint64_t repeats) {
  Survey survey{.stamp = {"2026-01-01T00:00:00Z",
                          std::make_shared<Origin>(Origin{{"node", "=Card, \"the best\"", "0000:01:00.0"}})},
                .host_threads = 8,
                .job = {Workload::add, {1, 1'000'000}, Repeats{repeats}},
                .capacity = Elements{1'000'000'000},
                .first_platform = Seconds{0.25},
                .cold_build = Seconds{1},
                .one_core = Seconds{0.008}};
  survey.startup[Phase::platform] = Seconds{0.25};
  survey.startup[Phase::context] = Seconds{0.125};
  survey.startup[Phase::shutdown] = Seconds{0.125};
  for (const std::uint64_t millions : {1U, 4U, 16U}) {
    const auto scale = static_cast<double>(millions);
    SizeCosts costs{.dims = {1, millions * 1'000'000}, .all_cores = Seconds{2.11e-3 * scale}};
    costs.device[Phase::first_touch] = Seconds{1e-3 * scale};
    costs.device[Phase::upload] = Seconds{6e-3 * scale};
    costs.device[Phase::download] = Seconds{3e-3 * scale};
    costs.device[Phase::launch] = Seconds{1e-5};
    costs.device[Phase::kernel] = Seconds{1e-4 * scale};
    survey.sizes.push_back(costs);
  }
  for (const Direction direction : values_of<Direction>())
    survey.transfers.push_back({HostMemory::pinned, direction, Bytes{1'000'000}, Seconds{1e-4}});
  return survey;
}

}  // namespace clsweep::offload
