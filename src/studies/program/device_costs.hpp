#pragma once
// What the account must know of the program's device, but cannot learn from the program. Each is measured in
// a worker, on a device as `device_from` takes it, and is nothing if that fails.

#include "base/json.hpp"
#include "studies/program/waste.hpp"

namespace clsweep::capture {

// As `offload` does. Nothing too if the device shares the host's memory.
std::optional<PinnedLink> measure_pinned_link(const Json& device, Bytes size, Seconds timeout);

std::optional<TimingCost> measure_timing_cost(const Json& device, Seconds timeout);

}  // namespace clsweep::capture
