#include "studies/memory/pattern.hpp"

#include <algorithm>
#include <bit>

#include "measure/random_word.hpp"

namespace clsweep::memory {
namespace {

Checksum sum_of_tile(std::uint64_t tile) {
  constexpr auto words = static_cast<std::uint32_t>(tile_size.value / word_size.value);
  std::uint32_t sum = 0;
  for (std::uint32_t i = 0; i < words; ++i)
    sum += random_word(tile * words + i, Seed{1});
  return Checksum{sum};
}

}  // namespace

Chain::Chain(Bytes footprint, Bytes stride)
    : nodes_(static_cast<std::uint32_t>(footprint.value / stride.value)),
      bits_(static_cast<std::uint32_t>(std::countr_zero(std::bit_ceil(nodes_)))),
      stride_words_(static_cast<std::uint32_t>(stride.value / word_size.value)) {}

WordIndex Chain::at(Hops place) const {
  const std::uint32_t mask = (1U << bits_) - 1;
  const std::uint32_t shift = (bits_ + 1) / 2;
  auto x = static_cast<std::uint32_t>(place.value % nodes_);
  do {
    x = (x * 0x9E3779B1U + 1) & mask;
    x = ((x ^ (x >> shift)) * 0x85EBCA6BU) & mask;
    x = ((x ^ (x >> shift)) * 0xC2B2AE35U) & mask;
    x ^= x >> shift;
  } while (x >= nodes_);
  return WordIndex{x * stride_words_};
}

Walk Chain::walk(Hops from, Hops length) const {
  // A whole lap loads the index of every node once.
  const std::uint64_t lap_sum = std::uint64_t{nodes_} * (nodes_ - 1) / 2 * stride_words_;
  std::uint64_t sum = length.value / nodes_ * lap_sum;
  for (std::uint64_t hop = length.value % nodes_; hop > 0; --hop)
    sum += at(from + Hops{hop}).value;
  return {.end = at(from + length), .checksum = Checksum{static_cast<std::uint32_t>(sum)}};
}

Checksum TileSums::of(Tiles lap, Tiles first, Tiles count) {
  while (before_.size() <= lap.value)
    before_.push_back(before_.back() + sum_of_tile(before_.size() - 1));
  const auto up_to = [&](Tiles end) {
    return before_[lap.value] * static_cast<std::uint32_t>(end.value / lap.value) +
           before_[end.value % lap.value];
  };
  return up_to(first + count) - up_to(first);
}

}  // namespace clsweep::memory
