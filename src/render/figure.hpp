#pragma once
// What a figure shows, apart from how it is drawn. gnuplot.hpp writes it as a script, svg.cpp as SVG.
// All text is plain: the writers escape it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/units.hpp"

namespace clsweep {

struct Colour {
  std::uint32_t rgb = 0;

  friend bool operator==(Colour, Colour) = default;
};

inline constexpr Colour ink{0x222222};
inline constexpr Colour faint_ink{0x666666};
inline constexpr Colour muted{0xB0B0B0};
inline constexpr Colour grid_grey{0xE4E4E4};
inline constexpr Colour paper{0xFFFFFF};
inline constexpr Colour alarm{0xD55E00};

std::string hex(Colour colour);  // #0072b2

// Falls steadily in lightness from 0 to 1, so that it keeps its order in grey print.
Colour ramp(double position);

// Dark enough for small type on paper.
Colour as_ink(Colour colour);

// Ink or paper, whichever is easier to read on the colour.
Colour legible_on(Colour background);

enum class Marker { circle, square, triangle, diamond, down_triangle, none };
enum class Line { solid, dashed, dotted, dash_dot, none };

struct Style {
  Colour colour = ink;
  Marker marker = Marker::circle;
  Line line = Line::solid;

  friend bool operator==(const Style&, const Style&) = default;
};

// Both tell curves apart by marker as well as by colour. The first is for things with no order (devices,
// kernels), the second for the `index`th of `count` things with one (group sizes).
Style category_style(std::size_t index);
Style ordered_style(std::size_t index, std::size_t count);

enum class Scale { linear, log2, log10 };

// How ticks are written: 1500; 256K (1024s); 64 MiB; 10 ms; 90% for 0.9.
enum class Notation { number, count, bytes, seconds, percent };

struct Axis {
  std::string label;  // With its unit, unless the notation has one.
  Scale scale = Scale::linear;
  Notation notation = Notation::number;
  // Ends left open follow the data, and the others cut it off. Values that are not finite, or not above zero
  // on a log scale, are left out.
  std::optional<double> min;
  std::optional<double> max;
};

struct Range {
  double low = 0;
  double high = 0;
};

struct Sample {
  double x = 0;
  double y = 0;
  std::optional<Range> band;
  std::string detail;     // Shown on hover. If empty, the coordinates are.
  bool doubtful = false;  // Drawn hollow, and joined by a dotted line. Say why in the figure's note.
};

// Curves of one name share one entry of the figure's legend; a curve with no name has none.
struct Curve {
  std::string name;
  std::vector<Sample> samples;  // In the order in which they are joined.
  Style style;
};

enum class Orientation { horizontal, vertical };

// A line across the panel, at a y if horizontal, else at an x.
struct Rule {
  Orientation orientation = Orientation::horizontal;
  double at = 0;
  std::string label;
  bool shades_before = false;  // Of a vertical rule: the panel is grey to its left.
  Colour colour = faint_ink;
};

// A ring round a point. Its label goes where it covers least, and may have several lines.
struct Mark {
  double x = 0;
  double y = 0;
  std::string label;
  Colour colour = ink;
};

struct Chart {
  Axis x;
  Axis y;
  std::vector<Curve> curves;
  std::vector<Rule> rules;
  std::vector<Mark> marks;
};

struct HeatCell {
  std::size_t column = 0;
  std::size_t row = 0;  // From the bottom.
  double value = 0;
  std::string detail;
  bool doubtful = false;  // Grey, whatever its value.
  bool marked = false;    // Has a dot.
};

struct Categories {
  std::string label;
  std::vector<std::string> names;
};

// Cells that are not listed stay blank.
struct Heatmap {
  Categories columns;
  Categories rows;
  std::string value_label;
  double max = 1;  // The colour scale runs from zero to here.
  std::vector<HeatCell> cells;
};

struct Segment {
  std::size_t part = 0;  // Index into Bars::parts.
  double value = 0;
  std::string detail;
  std::string label;            // Written on it, if there is room.
  std::optional<double> start;  // If not where the one before it ends.
  Range depth{0, 1};            // The part of the bar's thickness that it fills, from the bottom.
};

struct Bar {
  std::string label;
  std::vector<Segment> segments;
  std::string total;  // Written beside the label.
};

// Horizontal stacked bars, the first at the top, on a linear axis from zero. Panels of one figure should list
// the same parts, since a part's colour follows its index; only those that occur reach the legend.
struct Bars {
  Axis value;
  std::vector<std::string> parts;
  std::vector<Bar> bars;
  std::vector<Colour> colours;  // Of the parts, if they have colours of their own.
  bool are_thick = false;       // For labels on them, or segments one above another.

  [[nodiscard]] Colour colour_of(std::size_t part) const;
};

struct Panel {
  std::string title;
  std::string subtitle;
  std::variant<Chart, Heatmap, Bars> content;
};

using Pixels = Quantity<struct PixelsTag, double>;
inline constexpr Pixels inch{72 / 0.7};
inline constexpr Pixels millimetre = inch / 25.4;

enum class SharedAxes { none, y, both };
enum class PanelWidth { column, page };

struct Figure {
  std::string title;
  std::vector<Panel> panels;  // Row by row.
  std::size_t columns = 2;    // At most; a narrow screen has fewer.
  SharedAxes shared = SharedAxes::none;
  PanelWidth width = PanelWidth::column;
  std::string legend_title;
  std::string note;                     // A few sentences beneath the panels.
  std::optional<Pixels> printed_width;  // The panels are arranged to fit it, and the type keeps its size.
};

// Whether it has few enough panels and names to be read.
bool is_legible(const Figure& figure);

struct LegendEntry {
  std::string name;
  Style style;  // Neither marker nor line: a patch of colour.
};

// In order of first appearance.
std::vector<LegendEntry> legend_of(const Figure& figure);

Colour part_colour(std::size_t part);

}  // namespace clsweep
