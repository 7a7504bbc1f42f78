#pragma once
// How large the arrays are.

#include "device/device_info.hpp"

namespace clsweep {

// `tune` looks for the peak, which a launch's start and end dilute less in a longer array.
enum class Purpose { sweep, tune };

// Far beyond every cache, whatever the driver says of them.
Bytes preferred_size(const DeviceInfo& device, Purpose purpose);

// `size`, halved until that many arrays fit in `memory` and each fits in one buffer.
Bytes shrink_to_fit(Bytes size, std::uint64_t arrays, const DeviceInfo& device, Bytes memory);

}  // namespace clsweep
