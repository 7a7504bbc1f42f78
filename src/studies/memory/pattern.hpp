#pragma once
// What the kernels of cl/memory/memory_probe.cl must return, worked out on the host with no copy of the data.

#include <cstdint>
#include <vector>

#include "base/units.hpp"

namespace clsweep::memory {

using Hops = Quantity<struct HopsTag, std::uint64_t>;
using Tiles = Quantity<struct TilesTag, std::uint64_t>;
using Checksum = Quantity<struct ChecksumTag, std::uint32_t>;  // A sum of words, modulo 2^32.
using WordIndex = Quantity<struct WordIndexTag, std::uint32_t>;

inline constexpr Bytes word_size{sizeof(std::uint32_t)};
inline constexpr Bytes tile_size = KiB * 4;       // Footprints are whole tiles.
inline constexpr Bytes max_footprint = GiB * 16;  // What a WordIndex reaches.
inline constexpr Hops hops_per_round{16};

struct Walk {
  WordIndex end;
  Checksum checksum;  // Of every index that was loaded.

  friend bool operator==(const Walk&, const Walk&) = default;
};

// One cycle, in a pseudo-random order, through nodes that lie a stride apart.
class Chain {
 public:
  Chain(Bytes footprint, Bytes stride);

  [[nodiscard]] Hops lap() const { return Hops{nodes_}; }
  [[nodiscard]] std::uint32_t bits() const { return bits_; }  // That number the nodes.
  [[nodiscard]] std::uint32_t stride_words() const { return stride_words_; }
  [[nodiscard]] WordIndex at(Hops place) const;
  [[nodiscard]] Walk walk(Hops from, Hops length) const;

 private:
  std::uint32_t nodes_;
  std::uint32_t bits_;
  std::uint32_t stride_words_;
};

// Sums of the random words that fill the memory.
class TileSums {
 public:
  // Of `count` tiles from `first` on, going round a footprint of `lap` tiles.
  Checksum of(Tiles lap, Tiles first, Tiles count);

 private:
  std::vector<Checksum> before_{Checksum{0}};  // The sum of all tiles before each.
};

}  // namespace clsweep::memory
