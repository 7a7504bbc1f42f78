#pragma once
// A workgroup's extent in one to three dimensions.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace clsweep {

inline constexpr GroupSize largest_group{1ULL << 16};

struct Shape {
  std::array<std::uint32_t, 3> sides{1, 1, 1};

  [[nodiscard]] GroupSize size() const { return GroupSize{std::uint64_t{sides[0]} * sides[1] * sides[2]}; }
  [[nodiscard]] std::size_t dimensions() const { return sides[2] > 1 ? 3 : sides[1] > 1 ? 2 : 1; }
  friend auto operator<=>(const Shape&, const Shape&) = default;
};

inline Shape line_of(GroupSize size) {
  return {{static_cast<std::uint32_t>(size.value), 1, 1}};
}

// Reads 256, 16x16 or 8x8x4. Nothing for any other text, or for more than `largest_group` work-items.
std::optional<Shape> shape_from(std::string_view text);
std::string describe(const Shape& shape);

}  // namespace clsweep
