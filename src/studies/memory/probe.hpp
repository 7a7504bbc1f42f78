#pragma once
// What `clsweep memory` asks of a device. Failures are Faults.

#include <memory>

#include "base/units.hpp"
#include "device/device_info.hpp"
#include "studies/memory/pattern.hpp"

namespace clsweep::memory {

// The time is the host's, from submission to completion: some drivers' event times are wrong.
template <class Result>
struct Launched {
  Result result;
  Seconds time;
};

class Probe {
 public:
  Probe() = default;
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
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

}  // namespace clsweep::memory
