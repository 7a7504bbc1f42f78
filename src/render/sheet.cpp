#include <cmath>

#include "render/layout.hpp"

namespace clsweep {
namespace {

// A sheet that grows downwards.
struct GrowingSheet : Sheet {
  static constexpr double margin = 12;

  void add_text(const std::string& text, double font, Colour colour, bool bold) {
    for (const std::string& line : wrap_text(text, font * (bold ? 1.12 : 1), width - 2 * margin, 40)) {
      captions.push_back(
          {{margin, height + font * line_spacing / 2}, line, Anchor::start, font, colour, bold});
      height += font * line_spacing;
    }
  }

  void add_legend(const Figure& figure) {
    const std::vector<LegendEntry> entries = legend_of(figure);
    if (entries.empty())
      return;
    constexpr double key_width = key_length + 5;
    constexpr double pitch = 16;
    Spot at{margin, height + 4 + pitch / 2};
    if (!figure.legend_title.empty()) {
      captions.push_back({at, figure.legend_title, Anchor::start, small_font, faint_ink});
      at.x += text_width(figure.legend_title, small_font) + 10;
    }
    for (const LegendEntry& entry : entries) {
      const std::vector<std::string> lines =
          wrap_text(entry.name, small_font, width - 2 * margin - key_width, 2);
      const double length = key_width + (lines.size() == 1 ? text_width(lines[0], small_font) : width);
      if (at.x > margin && at.x + length > width - margin)
        at = {margin, at.y + pitch};
      keys.emplace_back(at, entry.style);
      for (std::size_t i = 0; i < lines.size(); ++i) {
        at.y += i == 0 ? 0 : pitch;
        captions.push_back({{at.x + key_width, at.y}, lines[i]});
      }
      at.x += length + 12;
    }
    height = at.y + pitch / 2 + 4;
  }
};

}  // namespace

Sheet sheet_of(const Figure& figure) {
  std::vector<PanelLayout> panels = lay_out(figure);
  const std::size_t columns = columns_of(figure);
  const Spot pitch{panels.at(0).width, panels.at(0).height};
  GrowingSheet sheet{{.width = pitch.x * static_cast<double>(columns), .height = 8}};
  sheet.add_text(figure.title, title_font, ink, true);
  sheet.add_legend(figure);
  for (std::size_t i = 0; i < panels.size(); ++i) {
    sheet.panels.emplace_back(Spot{pitch.x * static_cast<double>(i % columns), sheet.height},
                              std::move(panels[i]));
    if ((i + 1) % columns == 0 || i + 1 == panels.size())
      sheet.height += pitch.y;
  }
  sheet.add_text(figure.note, small_font - 1, faint_ink, false);
  sheet.height = std::ceil(sheet.height + 8);
  return std::move(static_cast<Sheet&>(sheet));
}

}  // namespace clsweep
