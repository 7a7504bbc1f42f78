#include "render/gnuplot.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"
#include "render/layout.hpp"

namespace clsweep {
namespace {

// Inside single quotes gnuplot runs no backticks and expands no macros or escapes.
std::string gnuplot_string(std::string_view text) {
  // Its SVG terminal passes "&#x" through as markup; a word joiner, which shows as nothing, parts them.
  const std::string parted = boost::replace_all_copy(printable(text), "&#", "&\u2060#");
  return "'" + boost::replace_all_copy(parted, "'", "''") + "'";
}

std::string gnuplot_colour(Colour colour) {
  return fmt::format("rgb '{}'", hex(colour));
}

std::string gnuplot_dash(Line line) {
  return std::array{"solid", "(5,3)", "(1,3)", "(6,3,1,3)"}.at(static_cast<std::size_t>(line));
}

std::string gnuplot_point(const Style& style, bool hollow) {
  const int filled = std::array{7, 5, 9, 13, 11}.at(static_cast<std::size_t>(style.marker));
  const double size = std::array{0.52, 0.46, 0.62, 0.62, 0.62}.at(static_cast<std::size_t>(style.marker));
  return fmt::format("pt {} ps {:.2f} lw 0.8 lc {}", hollow ? filled - 1 : filled, hollow ? size * 1.3 : size,
                     gnuplot_colour(style.colour));
}

// The options even out the terminals' units, so that a font size is in the figure's pixels on all three.
std::string gnuplot_terminal(ImageFormat format, double width, double height) {
  const std::string common =
      fmt::format("noenhanced font 'Helvetica,{}' background '{}'", small_font, hex(paper));
  const double zoom = std::min(2.5, 6000 / std::max(width, height));
  switch (format) {
    case ImageFormat::svg: break;
    case ImageFormat::png:
      return fmt::format(
          "pngcairo size {:.0f},{:.0f} {} fontscale {:.3f} linewidth {:.3f} pointscale {:.3f} dashlength "
          "{:.3f}",
          width * zoom, height * zoom, common, zoom * 0.75, zoom, zoom * 1.2, zoom * 2.4);
    case ImageFormat::pdf:
      return fmt::format(
          "pdfcairo size {:.3f}in,{:.3f}in {} fontscale 0.525 linewidth 1.4 pointscale 0.84 dashlength 1.7",
          width / inch.value, height / inch.value, common);
  }
  return fmt::format("svg size {:.0f},{:.0f} {} dashlength 2", width, height, common);
}

// Turns pixels, counted from `origin`, into gnuplot's shares of the whole image.
struct Screen {
  double width = 0;
  double height = 0;
  Spot origin;

  [[nodiscard]] double across(double x) const { return (origin.x + x) / width; }
  [[nodiscard]] double up(double y) const { return 1 - (origin.y + y) / height; }
  [[nodiscard]] std::string at(Spot spot) const {
    return fmt::format("screen {:.5f},{:.5f}", across(spot.x), up(spot.y));
  }

  [[nodiscard]] std::string draw(const Caption& caption) const {
    return fmt::format(
        "set label {} at {} {} font '{},{}' tc {}{} front\n", gnuplot_string(caption.text), at(caption.at),
        std::array{"left", "center", "right"}.at(static_cast<std::size_t>(caption.anchor)),
        caption.bold ? "Helvetica Bold" : "Helvetica", caption.font, gnuplot_colour(caption.colour),
        caption.orientation == Orientation::vertical ? " rotate by 90" : "");
  }
  [[nodiscard]] std::string draw(const Stroke& stroke, double weight) const {
    return fmt::format("set arrow from {} to {} nohead lw {} dt {} lc {} back\n", at(stroke.from),
                       at(stroke.to), weight, gnuplot_dash(stroke.line), gnuplot_colour(stroke.colour));
  }
  // The SVG terminal runs lines of one colour and weight together, and gives all the first one's dashes.
  // So a dashed rule differs in weight from solid ones, and from the border.
  [[nodiscard]] std::string draw(const Stroke& stroke) const {
    return draw(stroke, stroke.line == Line::solid ? 0.7 : 1.0);
  }
  [[nodiscard]] std::string draw(const Patch& patch) const {
    return fmt::format("set object rect from {} to {} fc {} fs solid noborder noclip behind\n",
                       at({patch.box.left, patch.box.bottom}), at({patch.box.right, patch.box.top}),
                       gnuplot_colour(patch.colour));
  }
  [[nodiscard]] std::string draw(const Symbol& symbol) const {
    return fmt::format("set label '' at {} point pt {} ps {:.2f} lw 1.1 lc {} front\n", at(symbol.at),
                       symbol.hollow ? 6 : 7, symbol.radius / 4.5, gnuplot_colour(symbol.colour));
  }
  template <class Element>
  [[nodiscard]] std::string draw(const std::vector<Element>& shapes) const {
    return join(texts_of(shapes, [this](const Element& shape) { return draw(shape); }), "");
  }
};

std::string gnuplot_axis(char letter, const FittedAxis& axis) {
  const auto ticks = texts_of(axis.ticks, [](const Tick& tick) {  // gnuplot takes a label for a format.
    return fmt::format("{} {:.10e}", gnuplot_string(boost::replace_all_copy(tick.label, "%", "%%")),
                       tick.value);
  });
  return fmt::format(
      "unset logscale {0}\nset {0}range [{1:.10e}:{2:.10e}]\n{3}{4}\n", letter, axis.min, axis.max,
      axis.scale == Scale::linear ? "" : fmt::format("set logscale {}\n", letter),
      ticks.empty() ? fmt::format("unset {}tics", letter)
                    : fmt::format("set {}tics out nomirror scale 0.5 offset {} tc {} ({})", letter,
                                  letter == 'x' ? "0,0.3" : "0.5,0", gnuplot_colour(ink), join(ticks, ", ")));
}

std::string gnuplot_data(const std::string& block, const Curve& curve) {
  std::string text =
      fmt::format("# {}: x, y, low, high, doubtful\n{} << END\n", gnuplot_string(curve.name), block);
  for (const Sample& sample : curve.samples) {
    const Range band = sample.band.value_or(Range{sample.y, sample.y});
    text += fmt::format("{:.12g} {:.8g} {:.8g} {:.8g} {:d}\n", sample.x, sample.y, band.low, band.high,
                        sample.doubtful);
  }
  return text + "END\n";
}

std::string gnuplot_curves(const PanelLayout& layout, std::size_t panel_number) {
  std::string data;
  std::vector<std::string> bands{"NaN"};  // So that a panel with no curve is drawn too.
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < layout.curves.size(); ++i) {
    const Curve& curve = layout.curves[i];
    const std::string block = fmt::format("$panel{}_curve{}", panel_number, i + 1);
    const std::string colour = gnuplot_colour(curve.style.colour);
    data += gnuplot_data(block, curve);
    if (std::ranges::any_of(curve.samples, [](const Sample& sample) { return sample.band.has_value(); }))
      bands.push_back(
          curve.style.line == Line::none || curve.samples.size() == 1
              ? fmt::format("{} using 1:3:(0):($4-$3) with vectors nohead lc {}", block, colour)
              : fmt::format("{} using 1:3:4 with filledcurves fs transparent solid 0.25 noborder lc {}",
                            block, colour));
    for (const CurveRun& run : runs_of(curve))
      lines.push_back(fmt::format("{} every ::{}::{} using 1:2 with lines lw 1.3 dt {} lc {}", block,
                                  run.first, run.last, gnuplot_dash(run.line), colour));
    for (const bool doubtful : {false, true})
      if (curve.style.marker != Marker::none &&
          std::ranges::count(curve.samples, doubtful, &Sample::doubtful) > 0)
        lines.push_back(fmt::format("{} using 1:($5 == {:d} ? $2 : NaN) with points {}", block, doubtful,
                                    gnuplot_point(curve.style, doubtful)));
  }
  bands.insert(bands.end(), lines.begin(), lines.end());
  return fmt::format("{}plot {} notitle\n", data, join(bands, " notitle, \\\n  "));
}

std::string gnuplot_panel(const PanelLayout& layout, const Screen& screen, std::size_t number) {
  return fmt::format(
             "\n# Panel {}\nset margins at screen {:.5f}, at screen {:.5f}, at screen {:.5f}, at screen "
             "{:.5f}\n",
             number, screen.across(layout.plot.left), screen.across(layout.plot.right),
             screen.up(layout.plot.bottom), screen.up(layout.plot.top)) +
         gnuplot_axis('x', layout.x) + gnuplot_axis('y', layout.y) +
         join(texts_of(layout.grid, [&](const Stroke& line) { return screen.draw(line, 0.6); }), "") +
         screen.draw(layout.patches) + screen.draw(layout.strokes) + screen.draw(layout.symbols) +
         screen.draw(layout.captions) + gnuplot_curves(layout, number) +
         "unset label; unset arrow; unset object\n";
}

std::string gnuplot_key(Spot at, const Style& style, const Screen& screen) {
  std::string text;
  if (style.line != Line::none)
    text += screen.draw(Stroke{at, {at.x + key_length, at.y}, style.colour, style.line}, 1.3);
  if (style.marker != Marker::none)
    text += fmt::format("set label '' at {} point {} front\n", screen.at({at.x + key_length / 2, at.y}),
                        gnuplot_point(style, false));
  else if (style.line == Line::none)
    text += screen.draw(Patch{{at.x + 6, at.y - 5, at.x + key_length, at.y + 5}, style.colour, ""});
  return text;
}

}  // namespace

std::string gnuplot_script(const Figure& figure, ImageFormat format,
                           const std::optional<std::string>& file_name) {
  const Sheet sheet = sheet_of(figure);
  Screen screen{sheet.width, sheet.height, {}};
  std::string script = fmt::format(
      "# A figure from clsweep, with its data. Render it with gnuplot 5.2 or later.\n"
      "set encoding utf8\nset terminal {}\n",
      gnuplot_terminal(format, sheet.width, sheet.height));
  // Without the folder, a name that starts with "|" would be run as a command.
  if (file_name)
    script += fmt::format("set output {}\n", gnuplot_string("./" + *file_name));
  script += fmt::format("set multiplot\nunset key\nset clip two\nset border 3 front lw 0.9 lc {}\n",
                        gnuplot_colour(faint_ink));
  script += screen.draw(sheet.captions);
  for (const auto& [at, style] : sheet.keys)
    script += gnuplot_key(at, style, screen);
  for (std::size_t i = 0; i < sheet.panels.size(); ++i) {
    screen.origin = sheet.panels[i].first;
    script += gnuplot_panel(sheet.panels[i].second, screen, i + 1);
  }
  return script + "unset multiplot\n";
}

}  // namespace clsweep
