#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "render/html.hpp"
#include "render/layout.hpp"

namespace clsweep {
namespace {

const char* svg_dashes(Line line) {
  return std::array{"none", "5 3", "1.3 2.7", "6 3 1.3 3"}.at(static_cast<std::size_t>(line));
}

// Each outline starts from its centre.
Html svg_marker(Spot at, const Style& style, bool hollow, std::string_view detail) {
  constexpr std::array outlines{"m-2.4 0a2.4 2.4 0 1 0 4.8 0a2.4 2.4 0 1 0-4.8 0",
                                "m-2.1-2.1h4.2v4.2h-4.2z",
                                "m0-3.2l2.8 4.8h-5.6z",
                                "m0-3l3 3-3 3-3-3z",
                                "m0 3.2l2.8-4.8h-5.6z",
                                "m-3-3h6v6h-6z"};
  // A curve with no markers still has something to hover on.
  const Html paint = style.marker == Marker::none ? markup(R"( opacity="0")")
                     : hollow                     ? markup(R"( fill="#fff")")
                                                  : Html{};
  return markup(R"(<path d="M{:.1f} {:.1f}{}"{}>{}</path>)", at.x, at.y,
                outlines.at(static_cast<std::size_t>(style.marker)), paint,
                detail.empty() ? Html{} : markup("<title>{}</title>", detail));
}

Html svg_line(const Stroke& stroke, double weight = 0.9) {
  return markup(
      R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{}"{}/>)", stroke.from.x,
      stroke.from.y, stroke.to.x, stroke.to.y, hex(stroke.colour), weight,
      stroke.line == Line::solid ? Html{} : markup(R"( stroke-dasharray="{}")", svg_dashes(stroke.line)));
}

Html svg_text(const Caption& caption) {
  Html extras;
  if (caption.bold)
    extras += markup(R"( font-weight="bold")");
  if (caption.orientation == Orientation::vertical)
    extras += markup(R"x( transform="rotate(-90 {:.1f} {:.1f})")x", caption.at.x, caption.at.y);
  return markup(R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" text-anchor="{}" fill="{}"{}>{}</text>)",
                caption.at.x, caption.at.y + caption.font * 0.35, caption.font,
                std::array{"start", "middle", "end"}.at(static_cast<std::size_t>(caption.anchor)),
                hex(caption.colour), extras, caption.text);
}

Html svg_patch(const Patch& patch) {
  return markup(
      R"(<rect x="{:.1f}" y="{:.1f}" width="{:.2f}" height="{:.2f}" fill="{}" shape-rendering="crispEdges">{}</rect>)",
      patch.box.left, patch.box.top, patch.box.width(), patch.box.height(), hex(patch.colour),
      patch.detail.empty() ? Html{} : markup("<title>{}</title>", patch.detail));
}

Html svg_axes(const PanelLayout& layout) {
  const Box& plot = layout.plot;
  Html drawn;
  for (const Stroke& line : layout.grid)
    drawn += svg_line(line, 0.6);
  for (const Tick& tick : layout.x.ticks) {
    const double x = layout.spot_of(tick.value, layout.y.min).x;
    drawn += svg_line({{x, plot.bottom}, {x, plot.bottom + 4}});
    drawn += svg_text({{x, plot.bottom + 13}, tick.label, Anchor::middle});
  }
  for (const Tick& tick : layout.y.ticks) {
    const double y = layout.spot_of(layout.x.min, tick.value).y;
    drawn += svg_line({{plot.left - 4, y}, {plot.left, y}});
    drawn += svg_text({{plot.left - 6, y}, tick.label, Anchor::end});
  }
  drawn += svg_line({{plot.left, plot.top}, {plot.left, plot.bottom}});
  drawn += svg_line({{plot.left, plot.bottom}, {plot.right, plot.bottom}});
  return drawn;
}

std::string svg_vertex(const PanelLayout& layout, double x, double y) {
  const Spot spot = layout.spot_of(x, y);
  return fmt::format("{:.1f},{:.1f} ", spot.x, spot.y);
}

Html svg_band(const PanelLayout& layout, const Curve& curve) {
  if (std::ranges::none_of(curve.samples, [](const Sample& sample) { return sample.band.has_value(); }))
    return {};
  if (curve.style.line == Line::none || curve.samples.size() == 1) {
    Html bars;
    for (const Sample& sample : curve.samples)
      if (sample.band)
        bars += svg_line({layout.spot_of(sample.x, sample.band->low),
                          layout.spot_of(sample.x, sample.band->high), curve.style.colour});
    return bars;
  }
  std::string outline;
  for (const Sample& sample : curve.samples)
    outline += svg_vertex(layout, sample.x, sample.band ? sample.band->high : sample.y);
  for (auto sample = curve.samples.rbegin(); sample != curve.samples.rend(); ++sample)
    outline += svg_vertex(layout, sample->x, sample->band ? sample->band->low : sample->y);
  return markup(R"(<polygon points="{}" fill="{}" opacity="0.25"/>)", outline, hex(curve.style.colour));
}

Html svg_curve_lines(const PanelLayout& layout, const Curve& curve) {
  Html drawn = svg_band(layout, curve);
  for (const CurveRun& run : runs_of(curve)) {
    std::string vertices;
    for (std::size_t i = run.first; i <= run.last; ++i)
      vertices += svg_vertex(layout, curve.samples[i].x, curve.samples[i].y);
    drawn +=
        markup(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.3" stroke-dasharray="{}"/>)",
               vertices, hex(curve.style.colour), svg_dashes(run.line));
  }
  return drawn;
}

Html svg_curve_markers(const PanelLayout& layout, const Curve& curve) {
  Html drawn;
  for (const Sample& sample : curve.samples)
    if (layout.x.holds(sample.x) && layout.y.holds(sample.y))
      drawn += svg_marker(layout.spot_of(sample.x, sample.y), curve.style, sample.doubtful, sample.detail);
  return markup("<g class=\"curve\" fill=\"{0}\" stroke=\"{0}\" stroke-width=\"0.8\">{1}</g>\n",
                hex(curve.style.colour), drawn);
}

Html svg_panel(Spot corner, const PanelLayout& layout) {
  Html drawn;
  for (const Patch& patch : layout.patches)
    drawn += svg_patch(patch);
  drawn += svg_axes(layout);
  for (const Stroke& stroke : layout.strokes)
    drawn += svg_line(stroke);
  Html lines;
  for (const Curve& curve : layout.curves)
    lines += svg_curve_lines(layout, curve);
  // An inner viewport cuts them off, and needs no id that another figure of the page might have.
  drawn += markup(
      R"(<svg x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{3:.1f}" viewBox="{0:.1f} {1:.1f} {2:.1f} {3:.1f}">{4}</svg>)",
      layout.plot.left, layout.plot.top, layout.plot.width(), layout.plot.height(), lines);
  for (const Curve& curve : layout.curves)
    drawn += svg_curve_markers(layout, curve);
  for (const Symbol& symbol : layout.symbols)
    drawn += markup(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="{}" stroke="{}"/>)", symbol.at.x,
                    symbol.at.y, symbol.radius, symbol.hollow ? "none" : hex(symbol.colour),
                    symbol.hollow ? hex(symbol.colour) : "none");
  for (const Caption& caption : layout.captions)
    drawn += svg_text(caption);
  return markup("<g class=\"panel\" transform=\"translate({:.1f} {:.1f})\">\n{}</g>\n", corner.x, corner.y,
                drawn);
}

Html svg_key(Spot at, const Style& style) {
  Html key;
  if (style.line != Line::none)
    key += svg_line({at, {at.x + key_length, at.y}, style.colour, style.line}, 1.3);
  if (style.marker != Marker::none)
    key += svg_marker({at.x + key_length / 2, at.y}, style, false, "");
  else if (style.line == Line::none)
    key += svg_patch({{at.x + 6, at.y - 5, at.x + key_length, at.y + 5}, style.colour, ""});
  return markup(R"(<g fill="{}">{}</g>)", hex(style.colour), key);
}

}  // namespace

Html svg_image(const Figure& figure) {
  const Sheet sheet = sheet_of(figure);
  Html drawn = svg_patch({{0, 0, sheet.width, sheet.height}, paper, ""});
  for (const auto& [corner, panel] : sheet.panels)
    drawn += svg_panel(corner, panel);
  for (const auto& [at, style] : sheet.keys)
    drawn += svg_key(at, style);
  for (const Caption& caption : sheet.captions)
    drawn += svg_text(caption);
  const auto length = [&](double pixels) {
    return figure.printed_width ? fmt::format("{:.5g}mm", Pixels{pixels} / millimetre)
                                : fmt::format("{:.0f}", pixels);
  };
  return markup(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {:.1f} {:.1f}" )"
      R"(font-family="Helvetica, Arial, sans-serif" role="img" aria-label="{}">)"
      "\n{}</svg>\n",
      length(sheet.width), length(sheet.height), sheet.width, sheet.height, figure.title, drawn);
}

Html inline_figure(const Figure& figure) {
  if (!is_legible(figure))
    return paragraph(fmt::format(
        "{}: there is too much for one figure. Draw a part of it with 'clsweep plot' and --device.",
        figure.title));
  // Shrunk to a phone, its text could not be read, so the style sheet swaps in one that is a panel wide.
  Figure narrow = figure;
  narrow.width = PanelWidth::column;
  narrow.columns = 1;
  const std::size_t columns = figure.width == PanelWidth::page ? 2 * columns_of(figure) : columns_of(figure);
  return markup(
      "<figure class=\"{}\">\n<div class=\"wide\">{}</div>\n<div class=\"narrow\">{}</div>\n</figure>\n",
      columns > 2    ? "broad"
      : columns == 2 ? "double"
                     : "single",
      svg_image(figure), svg_image(narrow));
}

}  // namespace clsweep
