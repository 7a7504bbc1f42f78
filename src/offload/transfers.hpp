#pragma once

#include <span>
#include <vector>

#include "offload/sides.hpp"

namespace clsweep::offload {

// Times each of the ascending sizes in both directions, and proves that the data arrived. Throws
// Disagreement.
std::vector<Transfer> measure_transfers(Link& link, HostMemory memory, std::span<const Bytes> sizes);

}  // namespace clsweep::offload
