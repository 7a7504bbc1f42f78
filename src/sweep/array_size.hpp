#pragma once
// How large the arrays are.

#include "sweep/grid.hpp"

namespace clsweep {

// `tune` looks for the peak, which a launch's start and end dilute less in a longer array.
enum class Purpose { sweep, tune };

// Far beyond every cache, whatever the driver says of them.
Bytes preferred_size(const DeviceInfo& device, Purpose purpose);

// A launch with no window is long enough in the shorter one.
Bytes preferred_size(const Request& request, const DeviceInfo& device, Purpose purpose);

// `size`, halved until that many arrays fit in `memory` and each fits in one buffer.
Bytes shrink_to_fit(Bytes size, std::uint64_t arrays, const DeviceInfo& device, Bytes memory);

// Throws an InputError that names the limit if one of the request's sizes is beyond it.
void check_sizes(const Request& request, const DeviceInfo& device, Bytes memory);

}  // namespace clsweep
