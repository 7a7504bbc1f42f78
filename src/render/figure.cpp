#include "render/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

namespace clsweep {
namespace {

constexpr std::size_t marker_shapes = 5;

double channel_of(Colour colour, unsigned shift) {
  return (colour.rgb >> shift) & 0xFFU;
}

}  // namespace

std::string hex(Colour colour) {
  return fmt::format("#{:06x}", colour.rgb);
}

Colour ramp(double position) {
  // Nine stops of viridis (van der Walt and Smith, CC0), from its light end.
  constexpr std::array<std::uint32_t, 9> stops{0xFDE725, 0xADDC30, 0x5EC962, 0x28AE80, 0x21918C,
                                               0x2C728E, 0x3B528B, 0x472D7B, 0x440154};
  const double place = (position > 0 ? std::min(position, 1.0) : 0.0) * (stops.size() - 1);
  const auto below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  Colour mixed;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double level = std::lerp(channel_of({stops[below]}, shift), channel_of({stops[below + 1]}, shift),
                                   place - static_cast<double>(below));
    mixed.rgb |= static_cast<std::uint32_t>(std::lround(level)) << shift;
  }
  return mixed;
}

Colour as_ink(Colour colour) {
  if (legible_on(colour) == paper)
    return colour;
  Colour darker;
  for (const unsigned shift : {0U, 8U, 16U})
    darker.rgb |= static_cast<std::uint32_t>(channel_of(colour, shift) * 0.7) << shift;
  return darker;
}

Colour legible_on(Colour background) {
  const double luma = 0.299 * channel_of(background, 16) + 0.587 * channel_of(background, 8) +
                      0.114 * channel_of(background, 0);
  return luma > 125 ? ink : paper;
}

Style category_style(std::size_t index) {
  // Okabe and Ito's colours for colour-blind readers, less the yellow, which is lost on white.
  constexpr std::array<std::uint32_t, 7> colours{0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7,
                                                 0x000000, 0x56B4E9, 0xD55E00};
  return {{colours[index % colours.size()]},
          static_cast<Marker>(index % marker_shapes),
          static_cast<Line>(index / colours.size() % 4)};
}

Style ordered_style(std::size_t index, std::size_t count) {
  constexpr double lightest = 0.16;  // A yellow line is lost on white.
  const double share = count < 2 ? 0.55 : static_cast<double>(index) / static_cast<double>(count - 1);
  return {ramp(std::lerp(lightest, 1.0, share)), static_cast<Marker>(index % marker_shapes)};
}

Colour part_colour(std::size_t part) {
  // Paul Tol's "muted" colours, dark and light by turns, so that neighbours differ in grey print too.
  constexpr std::array<std::uint32_t, 10> colours{0x332288, 0x88CCEE, 0x117733, 0xDDCC77, 0x882255,
                                                  0x44AA99, 0xDDDDDD, 0xAA4499, 0x999933, 0xCC6677};
  return {colours[part % colours.size()]};
}

Colour Bars::colour_of(std::size_t part) const {
  return part < colours.size() ? colours[part] : part_colour(part);
}

bool is_legible(const Figure& figure) {
  constexpr std::size_t most = 48;
  return figure.panels.size() <= most && legend_of(figure).size() <= most;
}

std::vector<LegendEntry> legend_of(const Figure& figure) {
  std::vector<LegendEntry> entries;
  std::set<std::string> listed{""};
  const auto add = [&](const std::string& label, const Style& style) {
    if (listed.insert(label).second)
      entries.push_back({label, style});
  };
  std::map<std::pair<std::size_t, std::string>, Colour> parts;
  for (const Panel& panel : figure.panels) {
    if (const auto* chart = std::get_if<Chart>(&panel.content))
      for (const Curve& curve : chart->curves)
        add(curve.name, curve.style);
    if (const auto* bars = std::get_if<Bars>(&panel.content))
      for (const Bar& bar : bars->bars)
        for (const Segment& segment : bar.segments)
          if (segment.value > 0)
            parts.try_emplace({segment.part, bars->parts.at(segment.part)}, bars->colour_of(segment.part));
  }
  for (const auto& [part, colour] : parts)
    add(part.second, {colour, Marker::none, Line::none});
  return entries;
}

}  // namespace clsweep
