#pragma once
// A device's latency and bandwidth by footprint, as the CSV of `clsweep memory` has them, and the levels of
// its hierarchy, read from the plateaus of the latency.

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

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

// A plateau must reach beyond this to be called memory. GPUs with a cache of this size exist.
inline constexpr Bytes largest_cache = MiB * 256;

enum class LevelKind {
  cache,
  far_cache,  // The distant part of the cache before it, as in the split L2 of large NVIDIA GPUs.
  memory,
  unknown  // The curve ends too soon to tell.
};
constexpr auto names_of(LevelKind) {
  return std::to_array<std::string_view>({"cache", "far_cache", "memory", "unknown"});
}

struct Level {
  LevelKind kind = LevelKind::cache;
  std::string name;  // L1, L2, L2 far, memory; AMD's own names on its GPUs
  Bytes first;       // The plateau's footprints.
  Bytes last;
  std::optional<Bytes> capacity;  // The largest footprint that is nearer to this latency than to the next.
  Nanoseconds latency{};          // Medians over the plateau.
  std::optional<Gbps> bandwidth;
};

struct MemoryCurve {
  DeviceKey source;
  std::vector<MemoryRow> rows;  // Those with a latency, by footprint.
  std::vector<Level> levels;

  // Nothing if the curve does not reach memory.
  [[nodiscard]] std::optional<Nanoseconds> memory_latency() const;
};

// One curve for each device, in the order of their first rows. Of two rows of a footprint the later counts.
std::vector<MemoryCurve> memory_curves(std::span<const MemoryRow> rows);

}  // namespace clsweep::memory
