#include "render/typography.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace clsweep {
namespace {

// In ems, for DejaVu Sans: the widest face that stands in for Helvetica. A character's first byte bears it
// all.
double byte_width(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  const auto among = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
  if (byte >= 0x80)
    return byte >= 0xE0 ? 1.0 : byte >= 0xC0 ? 0.7 : 0.0;
  if (among(" ijlI.,:;'|!/"))
    return 0.31;
  if (among("frt()[]-"))
    return 0.39;
  if (among("mwMW%@"))
    return 0.92;
  return byte >= 'A' && byte <= 'Z' ? 0.7 : byte >= 'a' ? 0.6 : 0.64;
}

// The bytes that make the next line.
std::size_t line_length(std::string_view text, double font, double width) {
  double used = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n')
      return i;
    used += byte_width(text[i]) * font;
    if (used > width && i > 0 && byte_width(text[i]) > 0)
      return std::min(text.rfind(' ', i), i);
  }
  return text.size();
}

}  // namespace

double text_width(std::string_view text, double font) {
  double ems = 0;
  for (const char letter : text)
    ems += byte_width(letter);
  return ems * font;
}

std::vector<std::string> wrap_text(std::string_view text, double font, double width, std::size_t most_lines) {
  std::vector<std::string> lines;
  for (text = trimmed(text); !text.empty();) {
    const std::size_t length = line_length(text, font, width);
    if (lines.size() + 1 == most_lines && length < text.size()) {
      lines.push_back(printable(text.substr(0, line_length(text, font, width - font))) + "…");
      break;
    }
    lines.push_back(printable(text.substr(0, length)));
    text = trimmed(text.substr(length));
  }
  return lines;
}

}  // namespace clsweep
