#pragma once
// Measuring latency and bandwidth by footprint.

#include <memory>
#include <vector>

#include "base/units.hpp"
#include "device/device_info.hpp"
#include "studies/memory/levels.hpp"
#include "studies/memory/pattern.hpp"

namespace clsweep::memory {

// The time is the host's, from submission to completion: some drivers' event times are wrong.
template <class Result>
struct Launched {
  Result result;
  Seconds time;
};

// What the measuring asks of a device. Failures are Faults.
class Probe {
 public:
  virtual ~Probe() = default;

  [[nodiscard]] virtual Bytes cache_line() const = 0;
  [[nodiscard]] virtual Tiles run_length(Tiles lap) const = 0;

  // Writes the random words that TileSums knows.
  virtual void fill(Tiles lap) = 0;
  // The whole device reads `count` tiles, a multiple of the run length, going round the first `lap`.
  virtual Launched<Checksum> read(Tiles lap, Tiles first, Tiles count) = 0;

  // Writes the chain among those words.
  virtual void link(const Chain& chain) = 0;
  // One work-item follows it for a multiple of `hops_per_round`.
  virtual Launched<Walk> chase(WordIndex start, Hops length) = 0;
};

// A probe for footprints up to `largest`. Throws DeviceError.
std::unique_ptr<Probe> open_memory_probe(const DeviceInfo& device, Bytes largest);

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
