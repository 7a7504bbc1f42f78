#pragma once

// What strides, offsets, gathers and scatters cost on one device.

#include <optional>
#include <vector>

#include "analysis/findings/headline.hpp"

namespace clsweep {

struct PatternCost {
  Headline headline;  // Of the pattern against its own peak, which is never the device's.
  // The fastest launch that reads and writes in order, on such arrays: of the same kernel, or for a gather or
  // a scatter of `copy`.
  std::optional<Pick> in_order;

  [[nodiscard]] std::optional<Share> share_of_in_order() const;
};

// A stride costs more the more it skips of what is fetched, until each element has a block to itself.
struct FetchBlock {
  Bytes size;
  const Series* from;  // The best with that stride.
};

struct Patterns {
  std::vector<PatternCost> costs;
  std::optional<FetchBlock> block;  // Only where the strides show one, and no kernel shows another.
};

// Of one device's series.
Patterns patterns_of(SeriesSpan series);

}  // namespace clsweep
