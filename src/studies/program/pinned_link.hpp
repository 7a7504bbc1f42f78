#pragma once
// What transfers would cost with pinned memory, measured as `offload` does.

#include "base/json.hpp"
#include "studies/program/waste.hpp"

namespace clsweep::capture {

// In a worker, on a device as `device_from` takes it. Nothing if it shares the host's memory, or the
// measurement fails.
std::optional<PinnedLink> measure_pinned_link(const Json& device, Bytes size, Seconds timeout);

}  // namespace clsweep::capture
