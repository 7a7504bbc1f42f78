#pragma once
// Latency and bandwidth by footprint.

#include <vector>

#include "studies/memory/probe.hpp"
#include "studies/memory/row.hpp"

namespace clsweep::memory {

// Four to an octave from 16 KiB on (32, 40, 48, 56, 64), which meets the usual cache sizes. The last is
// `largest`, rounded down to whole tiles.
std::vector<Bytes> footprints_up_to(Bytes largest);

// The tiles that one workgroup reads.
Tiles run_length_on(const DeviceInfo& device, Tiles lap);

// Keeps the device busy until its clocks have risen.
void warm_up(Probe& probe, TileSums& sums);

// Fills in all of a row but its time and the names of its device. Every launch is checked.
MemoryRow measure_footprint(Probe& probe, TileSums& sums, Bytes footprint);

}  // namespace clsweep::memory
