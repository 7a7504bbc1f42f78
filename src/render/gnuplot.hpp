#pragma once
// A figure as a gnuplot script that holds its own data.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "render/figure.hpp"

namespace clsweep {

enum class ImageFormat { svg, png, pdf };
constexpr auto names_of(ImageFormat) {
  return std::to_array<std::string_view>({"svg", "png", "pdf"});
}

// The script writes the image to a file of that name in the current folder or, with none, to standard output.
std::string gnuplot_script(const Figure& figure, ImageFormat format,
                           const std::optional<std::string>& file_name);

}  // namespace clsweep
