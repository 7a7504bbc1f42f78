// From an observation to the values that a kernel's speed is judged by.
#pragma once

#include "kernel/check/observed_launch.hpp"

namespace clsweep {

ByteCount bytes_in(const Kernel& kernel, const Observation& seen);
// Of an observation whose requests were sampled.
LaunchTraffic launch_traffic(const Kernel& kernel, const KernelReading& reading, const Observation& seen);

}  // namespace clsweep
