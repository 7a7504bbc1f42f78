#pragma once
// Data that no memory can compress, and that the host and a device can each work out alone.

#include <cstdint>

#include "base/units.hpp"

namespace clsweep {

using Seed = Quantity<struct SeedTag, std::uint32_t>;

// The word at `index` of a stream of random bits. cl/random_word.cl has the same function.
constexpr std::uint32_t random_word(std::uint64_t index, Seed seed) {
  std::uint32_t word = static_cast<std::uint32_t>(index) * 0x9E3779B1U + seed.value;
  word = (word ^ (word >> 16)) * 0x85EBCA6BU;
  word = (word ^ (word >> 13)) * 0xC2B2AE35U;
  return word ^ (word >> 16);
}

// Differs from call to call, so that a result left in memory by earlier work cannot pass a check.
Seed fresh_seed();

}  // namespace clsweep
