#include "point/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace clsweep {

std::optional<Shape> shape_from(std::string_view text) {
  const auto words = split(text, "xX");
  Shape shape;
  if (words.size() > shape.sides.size())
    return std::nullopt;
  for (std::size_t i = 0; i < words.size(); ++i) {
    shape.sides[i] = number_from<std::uint32_t>(words[i]).value_or(0);
    if (shape.sides[i] == 0 || shape.size() > largest_group)
      return std::nullopt;
  }
  return shape;
}

std::string describe(const Shape& shape) {
  return fmt::to_string(fmt::join(shape.sides.data(), shape.sides.data() + shape.dimensions(), "x"));
}

}  // namespace clsweep
