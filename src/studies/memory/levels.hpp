#pragma once
// The levels of a memory hierarchy, read from the plateaus of its latency curve.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "studies/memory/row.hpp"

namespace clsweep::memory {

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
