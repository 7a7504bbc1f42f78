#pragma once
// One line of the CSV of `clsweep memory`: a device's latency and bandwidth at one footprint.

#include <chrono>
#include <optional>
#include <string>

#include "core/row.hpp"
#include "core/units.hpp"

namespace clsweep {

using Nanoseconds = std::chrono::duration<double, std::nano>;

// A median, and the interval that holds the true one with a confidence of at least 90%.
template <class Unit>
struct Estimate {
  Unit median;
  Unit low;
  Unit high;

  friend bool operator==(const Estimate&, const Estimate&) = default;
};

struct MemoryRow {
  std::string timestamp;
  DeviceKey source;
  std::string platform;
  std::string driver;
  Bytes footprint;
  std::optional<Bytes> stride;                   // Between the nodes of the chase.
  std::optional<Estimate<Nanoseconds>> latency;  // Only an ok row has either figure.
  std::optional<Estimate<Gbps>> bandwidth;
  Status status = Status::ok;
  Flags flags;
  std::string note;

  friend bool operator==(const MemoryRow&, const MemoryRow&) = default;
};

}  // namespace clsweep
