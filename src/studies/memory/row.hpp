#pragma once
// One line of the CSV of `clsweep memory`: a device's latency and bandwidth at one footprint.

#include <chrono>
#include <optional>
#include <string>

#include "base/units.hpp"
#include "files/columns.hpp"
#include "files/provenance.hpp"
#include "files/status.hpp"

namespace clsweep::memory {

using Nanoseconds = std::chrono::duration<double, std::nano>;

// A median, and the interval that holds the true one with a confidence of at least 90%.
template <class Unit>
struct Estimate {
  Unit median;
  Unit low;
  Unit high;
};

struct MemoryRow {
  Stamp stamp;
  Bytes footprint;
  std::optional<Bytes> stride;                   // Between the nodes of the chase.
  std::optional<Estimate<Nanoseconds>> latency;  // Only an ok row has either figure.
  std::optional<Estimate<Gbps>> bandwidth;
  Status status = Status::ok;
  Flags flags;
  std::string note;
  std::string architecture;  // The device's, which names its caches.
};

// Its content is a vector of MemoryRows.
FileKind memory_file();

Header memory_header();
Cells memory_cells(const MemoryRow& row);

}  // namespace clsweep::memory
