#include "render/layout.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

namespace clsweep {
namespace {

constexpr double panel_left_margin = 68;
constexpr double panel_right_margin = 16;
constexpr double panel_foot = 46;
constexpr double bar_pitch = 38;
constexpr double thick_bar_pitch = 46;
constexpr double colour_key_width = 54;

constexpr double narrowest_panel = 280;

double panel_width(const Figure& figure) {
  const auto columns = static_cast<double>(columns_of(figure));
  if (figure.printed_width)
    return figure.printed_width->value / columns;
  return figure.width == PanelWidth::page ? 720
                                          : std::clamp(4 * narrowest_panel / columns, narrowest_panel, 360.0);
}

std::vector<Caption> panel_heading(const Panel& panel, double width) {
  std::vector<Caption> lines;
  const auto add = [&](const std::string& text, double font, Colour colour, bool bold) {
    for (const std::string& line : wrap_text(text, font * (bold ? 1.12 : 1), width - 24, 2)) {
      const double y = lines.empty() ? 13 : lines.back().at.y + body_font * line_spacing;
      lines.push_back({{12, y}, line, Anchor::start, font, colour, bold});
    }
  };
  add(panel.title, body_font, ink, true);
  add(panel.subtitle, small_font, faint_ink, false);
  return lines;
}

// A band does not widen the axis: one wild interval would flatten every curve.
Curve visible_part(Curve curve, const Chart& chart, const FittedAxis& y) {
  std::erase_if(curve.samples,
                [&](const Sample& s) { return !can_show(chart.x, s.x) || !can_show(chart.y, s.y); });
  for (Sample& sample : curve.samples) {
    if (sample.band)
      sample.band = Range{std::fmin(std::fmax(sample.band->low, y.min), sample.y),
                          std::fmax(std::fmin(sample.band->high, y.max), sample.y)};
    if (sample.detail.empty())
      sample.detail = fmt::format("{}{}{}: {}\n{}: {}", curve.name, curve.name.empty() ? "" : "\n",
                                  chart.x.label, tick_text(sample.x, chart.x.notation), chart.y.label,
                                  tick_text(sample.y, chart.y.notation));
  }
  return curve;
}

void lay_out_chart(PanelLayout& layout, const Chart& chart, SharedAxes shared, const ChartValues& all) {
  ChartValues own;
  own.add(chart);
  layout.x = fit_axis(chart.x, shared == SharedAxes::both ? all.x : own.x, Orientation::horizontal,
                      layout.plot.width());
  layout.y = fit_axis(chart.y, shared == SharedAxes::none ? own.y : all.y, Orientation::vertical,
                      layout.plot.height());
  for (const Curve& curve : chart.curves)
    if (Curve visible = visible_part(curve, chart, layout.y); !visible.samples.empty())
      layout.curves.push_back(std::move(visible));
  annotate(layout, chart);
}

Box box_between(const PanelLayout& layout, Range x, Range y) {
  const Spot top_left = layout.spot_of(x.low, y.high);
  const Spot bottom_right = layout.spot_of(x.high, y.low);
  return {top_left.x, top_left.y, bottom_right.x, bottom_right.y};
}

Caption upright(Spot at, const std::string& label) {
  return {at, label, Anchor::middle, body_font, ink, false, Orientation::vertical};
}

void add_colour_key(PanelLayout& layout, const Heatmap& map) {
  const Box key{layout.plot.right + 8, layout.plot.top, layout.plot.right + 17, layout.plot.bottom};
  const auto height_of = [&](double share) { return key.bottom - share * key.height(); };
  constexpr int steps = 32;
  // Each step reaches under the next, so that no viewer shows seams.
  for (int step = 0; step < steps; ++step)
    layout.patches.push_back({{key.left, height_of(std::min(step + 2, steps) / double{steps}), key.right,
                               height_of(step / double{steps})},
                              ramp((step + 0.5) / steps),
                              ""});
  const FittedAxis scale = fit_axis({.min = 0, .max = map.max}, {}, Orientation::vertical, key.height());
  for (const Tick& tick : scale.ticks)
    layout.captions.push_back({{key.right + 3, height_of(scale.share_at(tick.value))}, tick.label});
  layout.captions.push_back(upright({layout.width - 11, key.centre().y}, map.value_label));
}

void lay_out_heatmap(PanelLayout& layout, const Heatmap& map) {
  layout.plot.right -= colour_key_width;
  layout.x = fit_categories(map.columns, Orientation::horizontal, layout.plot.width());
  layout.y = fit_categories(map.rows, Orientation::vertical, layout.plot.height());
  for (const HeatCell& cell : map.cells) {
    const auto around = [](std::size_t index) {
      return Range{static_cast<double>(index) - 0.5, static_cast<double>(index) + 0.5};
    };
    const Box box = box_between(layout, around(cell.column), around(cell.row));
    const Colour colour = cell.doubtful ? Colour{0xCCCCCC} : ramp(cell.value / map.max);
    layout.patches.push_back({box, colour, cell.detail});
    const std::string number = fmt::format("{:.{}f}", cell.value, cell.value < 10 ? 1 : 0);
    constexpr double cell_font = 9.5;
    if (box.height() >= cell_font && box.width() >= text_width("0000", cell_font) + 14) {
      layout.captions.push_back({box.centre(), number, Anchor::middle, cell_font, legible_on(colour)});
      if (cell.marked)
        layout.symbols.push_back({{box.left + 4.5, box.centre().y}, legible_on(colour), 2});
    } else if (cell.marked) {
      layout.symbols.push_back(
          {box.centre(), legible_on(colour), std::min({2.0, box.width() / 3, box.height() / 3})});
    }
  }
  add_colour_key(layout, map);
}

double bar_length(const Bar& bar) {
  double length = 0;
  for (double end = 0; const Segment& segment : bar.segments) {
    end = segment.start.value_or(end) + (segment.value > 0 ? segment.value : 0);
    length = std::max(length, end);
  }
  return length;
}

// A label stands above its bar, where it has the panel's whole width.
void lay_out_bars(PanelLayout& layout, const Bars& bars, std::vector<double> lengths) {
  layout.plot.left = 14;
  for (const Bar& bar : bars.bars)
    lengths.push_back(bar_length(bar));
  const Axis axis{bars.value.label, Scale::linear, bars.value.notation, 0.0, bars.value.max};
  layout.x = fit_axis(axis, lengths, Orientation::horizontal, layout.plot.width());
  layout.y = {.min = 0, .max = layout.plot.height()};
  const double pitch = layout.plot.height() / static_cast<double>(std::max<std::size_t>(bars.bars.size(), 1));
  double top = layout.plot.top;
  for (const Bar& bar : bars.bars) {
    const double room = layout.plot.width() - text_width(bar.total, small_font * 1.12) - 14;
    for (const std::string& line : wrap_text(bar.label, small_font, room, 1))
      layout.captions.push_back({{layout.plot.left + 5, top + 9}, line});
    layout.captions.push_back({{layout.plot.right, top + 9}, bar.total, Anchor::end, small_font, ink, true});
    double start = 0;
    for (const Segment& segment : bar.segments) {
      if (!(segment.value > 0) || !can_show(axis, segment.value))
        continue;
      const std::string detail =
          fmt::format("{}: {}", bars.parts.at(segment.part), tick_text(segment.value, axis.notation));
      start = segment.start.value_or(start);
      const auto level = [&](double depth) {
        return top + std::lerp(std::min(pitch - 5, 41.0), 17.0, depth);
      };
      Box box{layout.spot_of(start, 0).x, level(segment.depth.high),
              layout.spot_of(start + segment.value, 0).x, level(segment.depth.low)};
      // Or the writers' rounding leaves seams between thin neighbours.
      if (segment.start)
        box = {std::round(box.left * 10) / 10, std::round(box.top * 10) / 10, std::round(box.right * 10) / 10,
               std::round(box.bottom * 10) / 10};
      const Colour colour = bars.colour_of(segment.part);
      layout.patches.push_back({box, colour, segment.detail.empty() ? detail : segment.detail});
      if (!segment.label.empty() && text_width(segment.label, small_font) + 4 < box.width())
        layout.captions.push_back(
            {box.centre(), segment.label, Anchor::middle, small_font, legible_on(colour)});
      start += segment.value;
    }
    top += pitch;
  }
}

double plot_height(const Panel& panel, double width) {
  if (const auto* bars = std::get_if<Bars>(&panel.content))
    return (bars->are_thick ? thick_bar_pitch : bar_pitch) *
           static_cast<double>(std::max<std::size_t>(bars->bars.size(), 1));
  if (const auto* map = std::get_if<Heatmap>(&panel.content))
    return std::clamp(12.0 * static_cast<double>(map->rows.names.size()), 120.0, 600.0);
  return std::clamp(width * 0.4, 204.0, 400.0);
}

void label_axes(PanelLayout& layout) {
  const Spot middle = layout.plot.centre();
  for (const std::string& line : wrap_text(layout.x.label, body_font, 2 * (layout.width - middle.x), 1))
    layout.captions.push_back({{middle.x, layout.plot.bottom + 31}, line, Anchor::middle, body_font});
  for (const std::string& line : wrap_text(layout.y.label, body_font, layout.plot.height() + 50, 1))
    layout.captions.push_back(upright({13, middle.y}, line));
}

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

std::size_t columns_of(const Figure& figure) {
  std::size_t most = std::min(figure.columns, figure.panels.size());
  if (figure.printed_width)
    most = std::min(most, static_cast<std::size_t>(figure.printed_width->value / narrowest_panel));
  return std::max<std::size_t>(most, 1);
}

std::vector<PanelLayout> lay_out(const Figure& figure) {
  const double width = panel_width(figure);
  double head = 10;
  double body = 0;
  ChartValues all;
  std::vector<double> shared_bar_lengths;
  for (const Panel& panel : figure.panels) {
    if (const auto heading = panel_heading(panel, width); !heading.empty())
      head = std::max(head, heading.back().at.y + 15);
    body = std::max(body, plot_height(panel, width));
    if (const auto* chart = std::get_if<Chart>(&panel.content))
      all.add(*chart);
    if (const auto* bars = std::get_if<Bars>(&panel.content);
        bars != nullptr && figure.shared != SharedAxes::none)
      std::ranges::transform(bars->bars, std::back_inserter(shared_bar_lengths), bar_length);
  }
  std::vector<PanelLayout> layouts;
  for (const Panel& panel : figure.panels) {
    PanelLayout layout{.width = width,
                       .height = head + body + panel_foot,
                       .plot = {panel_left_margin, head, width - panel_right_margin, head + body},
                       .captions = panel_heading(panel, width)};
    if (const auto* chart = std::get_if<Chart>(&panel.content))
      lay_out_chart(layout, *chart, figure.shared, all);
    else if (const auto* map = std::get_if<Heatmap>(&panel.content))
      lay_out_heatmap(layout, *map);
    else
      lay_out_bars(layout, std::get<Bars>(panel.content), shared_bar_lengths);
    label_axes(layout);
    layouts.push_back(std::move(layout));
  }
  return layouts;
}

std::vector<CurveRun> runs_of(const Curve& curve) {
  std::vector<CurveRun> runs;
  for (std::size_t i = 1; i < curve.samples.size() && curve.style.line != Line::none; ++i) {
    const Line line =
        curve.samples[i - 1].doubtful || curve.samples[i].doubtful ? Line::dotted : curve.style.line;
    if (runs.empty() || runs.back().line != line)
      runs.push_back({i - 1, i, line});
    runs.back().last = i;
  }
  return runs;
}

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
