#pragma once
// Where everything in a panel goes. It is worked out once, so that both writers draw the same picture and no
// label depends on a renderer to keep clear of another. Lengths are pixels from the panel's top left corner.

#include <string>
#include <utility>
#include <vector>

#include "render/axis.hpp"
#include "render/figure.hpp"
#include "render/typography.hpp"

namespace clsweep {

struct Spot {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  [[nodiscard]] double width() const { return right - left; }
  [[nodiscard]] double height() const { return bottom - top; }
  [[nodiscard]] Spot centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
  [[nodiscard]] Box grown(double by) const { return {left - by, top - by, right + by, bottom + by}; }
  [[nodiscard]] bool holds(Spot spot) const {
    return spot.x >= left && spot.x <= right && spot.y >= top && spot.y <= bottom;
  }
  [[nodiscard]] bool meets(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

enum class Anchor { start, middle, end };

// One line, centred on `at` from top to bottom.
struct Caption {
  Spot at;
  std::string text;
  Anchor anchor = Anchor::start;
  double font = small_font;
  Colour colour = ink;
  bool bold = false;
  Orientation orientation = Orientation::horizontal;
};

struct Stroke {
  Spot from;
  Spot to;
  Colour colour = faint_ink;
  Line line = Line::solid;
};

struct Patch {
  Box box;
  Colour colour;
  std::string detail;
};

struct Symbol {
  Spot at;
  Colour colour = ink;
  double radius = 0;
  bool hollow = false;
};

struct PanelLayout {
  double width = 0;
  double height = 0;
  Box plot;
  FittedAxis x;
  FittedAxis y;
  // From back to front.
  std::vector<Patch> patches;
  std::vector<Stroke> grid;
  std::vector<Stroke> strokes;
  std::vector<Curve> curves;  // In the axes' units, which cut them off.
  std::vector<Symbol> symbols;
  std::vector<Caption> captions;

  [[nodiscard]] Spot spot_of(double x_value, double y_value) const {
    return {plot.left + x.share_at(x_value) * plot.width(),
            plot.bottom - y.share_at(y_value) * plot.height()};
  }
};

// All have one size. There is one for each panel.
std::vector<PanelLayout> lay_out(const Figure& figure);

// How many panels stand side by side.
std::size_t columns_of(const Figure& figure);

// The whole figure: title and legend, the panels, and the note.
struct Sheet {
  double width = 0;
  double height = 0;
  std::vector<std::pair<Spot, PanelLayout>> panels;  // Each with its top left corner.
  std::vector<Caption> captions;
  std::vector<std::pair<Spot, Style>> keys;  // Of the legend, each by its left end.
};
inline constexpr double key_length = 22;

Sheet sheet_of(const Figure& figure);

// A curve's line in runs of one dash pattern: any step to or from a doubtful sample is dotted.
struct CurveRun {
  std::size_t first = 0;
  std::size_t last = 0;
  Line line = Line::solid;
};
std::vector<CurveRun> runs_of(const Curve& curve);

// Adds the chart's rules and marks to a layout that has its curves. Each label takes the nearby place that
// covers least of them. One that could only cover another label is left out. The grid goes round them.
void annotate(PanelLayout& layout, const Chart& chart);

}  // namespace clsweep
