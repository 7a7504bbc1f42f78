#pragma once
// Text is measured before it is drawn, and by a viewer's fonts, so widths are estimates on the wide side.
// Lengths are CSS pixels; in print one is 0.7 pt.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace clsweep {

inline constexpr double small_font = 11;
inline constexpr double body_font = 12;
inline constexpr double title_font = 14;
inline constexpr double line_spacing = 1.25;

double text_width(std::string_view text, double font);

// Broken at spaces and line ends, or inside a word that is too long. What exceeds `most_lines` becomes "…".
std::vector<std::string> wrap_text(std::string_view text, double font, double width, std::size_t most_lines);

}  // namespace clsweep
