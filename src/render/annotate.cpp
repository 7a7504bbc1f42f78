#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <set>
#include <utility>

#include "render/layout.hpp"

namespace clsweep {
namespace {

constexpr double ring_radius = 6;

// What is drawn so far: lines as the squares that they cross, so that the cost of a look does not grow with
// the number of samples.
class Occupancy {
 public:
  explicit Occupancy(const Box& plot) : plot_(plot) {}

  void add_line(Spot from, Spot to) {
    // An axis that is cut off can leave an end far away.
    const auto near = [reach = plot_.grown(plot_.width())](Spot spot) {
      return Spot{std::clamp(spot.x, reach.left, reach.right), std::clamp(spot.y, reach.top, reach.bottom)};
    };
    along(near(from), near(to), [&](Spot spot) { squares_.insert(square_of(spot)); });
  }
  void add_label(const Box& box) { labels_.push_back(box); }
  [[nodiscard]] const std::vector<Box>& labels() const { return labels_; }

  [[nodiscard]] bool admits(const Box& box) const {
    return plot_.holds({box.left - 2, box.top}) && plot_.holds({box.right + 2, box.bottom + 1}) &&
           std::ranges::none_of(labels_, [&](const Box& label) { return label.meets(box); });
  }

  [[nodiscard]] double covered_by(const Box& box) const {
    const auto first = square_of({box.left, box.top});
    const auto last = square_of({box.right, box.bottom});
    double count = 0;
    for (long column = first.first; column <= last.first; ++column)
      count += static_cast<double>(std::distance(squares_.lower_bound({column, first.second}),
                                                 squares_.upper_bound({column, last.second})));
    return count;
  }

  [[nodiscard]] double crossed_by(Spot from, Spot to) const {
    double count = 0;
    along(from, to, [&](Spot spot) {
      count += squares_.contains(square_of(spot)) ? 0.3 : 0;
      count += std::ranges::any_of(labels_, [&](const Box& label) { return label.holds(spot); }) ? 2 : 0;
    });
    return count;
  }

 private:
  static constexpr double side = 3;
  static std::pair<long, long> square_of(Spot spot) {
    return {std::lround(spot.x / side), std::lround(spot.y / side)};
  }

  template <class Visit>
  static void along(Spot from, Spot to, Visit visit) {
    const long steps = std::lround(std::hypot(to.x - from.x, to.y - from.y) / side) + 1;
    for (long step = 0; step <= steps; ++step) {
      const double share = static_cast<double>(step) / static_cast<double>(steps);
      visit(Spot{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)});
    }
  }

  Box plot_;
  std::set<std::pair<long, long>> squares_;
  std::vector<Box> labels_;
};

struct LabelText {
  std::vector<std::string> lines;
  double width = 0;
  double height = 0;
};

struct LabelPlace {
  Box box;
  Anchor anchor = Anchor::start;
  double cost = 0;
  std::optional<Stroke> leader;
};

LabelText label_text(const std::string& label, const Box& plot) {
  LabelText text{wrap_text(label, small_font, plot.width() * 0.7, 3)};
  for (const std::string& line : text.lines)
    text.width = std::max(text.width, text_width(line, small_font));
  text.height = static_cast<double>(text.lines.size()) * small_font * line_spacing;
  return text;
}

std::vector<LabelPlace> places_by_rule(const Stroke& rule, Orientation orientation, const LabelText& text) {
  std::vector<LabelPlace> places;
  constexpr int stations = 12;
  for (int station = 0; station <= stations; ++station) {
    const double share = station / double{stations};
    for (const bool first_side : {true, false}) {
      Spot corner{std::lerp(rule.from.x + 5, rule.to.x - 5 - text.width, share),
                  first_side ? rule.from.y - 2 - text.height : rule.from.y + 3};
      Anchor anchor = station == stations ? Anchor::end : Anchor::start;
      if (orientation == Orientation::vertical) {
        corner = {first_side ? rule.from.x - 4 - text.width : rule.from.x + 4,
                  std::lerp(rule.from.y + 2, rule.to.y - 3 - text.height, share)};
        anchor = first_side ? Anchor::end : Anchor::start;
      }
      places.push_back({{corner.x, corner.y, corner.x + text.width, corner.y + text.height},
                        anchor,
                        4 * share + (first_side ? 0 : 2)});
    }
  }
  return places;
}

std::vector<LabelPlace> places_by_mark(Spot mark, const LabelText& text) {
  std::vector<LabelPlace> places;
  constexpr int bearings = 24;
  for (const double distance : {10.0, 18.0, 28.0, 42.0, 60.0, 85.0, 115.0}) {
    for (int bearing = 0; bearing < bearings; ++bearing) {
      // From the lower right, where a curve that rises and levels off leaves room.
      const double angle = (0.125 + bearing / double{bearings}) * 2 * std::numbers::pi;
      const Spot way{std::cos(angle), std::sin(angle)};
      const auto out = [&](double length) { return Spot{mark.x + way.x * length, mark.y + way.y * length}; };
      const Anchor anchor = way.x > 0.3 ? Anchor::start : way.x < -0.3 ? Anchor::end : Anchor::middle;
      const double left = out(distance).x - text.width * (anchor == Anchor::start ? 0
                                                          : anchor == Anchor::end ? 1
                                                                                  : 0.5);
      const double top = out(distance).y - text.height * (way.y > 0.3 ? 0 : way.y < -0.3 ? 1 : 0.5);
      LabelPlace place{{left, top, left + text.width, top + text.height}, anchor, distance * 0.04};
      if (distance > 10)
        place.leader = Stroke{out(ring_radius), out(distance - 2)};
      places.push_back(place);
    }
  }
  return places;
}

void place_label(PanelLayout& layout, Occupancy& drawn, const LabelText& text,
                 const std::vector<LabelPlace>& places, Colour colour) {
  const LabelPlace* best = nullptr;
  double least = std::numeric_limits<double>::max();
  for (const LabelPlace& place : places) {
    if (text.lines.empty() || !drawn.admits(place.box))
      continue;
    const double cost = place.cost + 3 * drawn.covered_by(place.box.grown(-1)) +
                        0.2 * drawn.covered_by(place.box.grown(3)) +
                        (place.leader ? drawn.crossed_by(place.leader->from, place.leader->to) : 0);
    if (cost < least) {
      least = cost;
      best = &place;
    }
  }
  if (best == nullptr)
    return;
  drawn.add_label(best->box);
  if (best->leader) {
    layout.strokes.push_back({best->leader->from, best->leader->to, colour});
    drawn.add_line(best->leader->from, best->leader->to);
  }
  const Box& box = best->box;
  Spot at{best->anchor == Anchor::start ? box.left
          : best->anchor == Anchor::end ? box.right
                                        : box.centre().x,
          box.top + small_font * line_spacing / 2};
  for (const std::string& line : text.lines) {
    layout.captions.push_back({at, line, best->anchor, small_font, colour});
    at.y += small_font * line_spacing;
  }
}

Occupancy occupancy_of_curves(const PanelLayout& layout) {
  Occupancy drawn{layout.plot};
  for (const Curve& curve : layout.curves) {
    std::optional<Spot> previous;
    for (const Sample& sample : curve.samples) {
      const Spot spot = layout.spot_of(sample.x, sample.y);
      drawn.add_line(previous && curve.style.line != Line::none ? *previous : spot, spot);
      previous = spot;
    }
  }
  return drawn;
}

// A level or upright line, in the pieces that the labels leave of it.
void add_grid_line(PanelLayout& layout, Spot from, Spot to, const std::vector<Box>& labels) {
  const bool level = from.x < to.x;
  std::vector<Range> gaps;
  for (const Box& label : labels)
    if (const Box box = label.grown(1); box.meets({from.x, from.y, to.x, to.y}))
      gaps.push_back(level ? Range{box.left, box.right} : Range{box.top, box.bottom});
  std::ranges::sort(gaps, {}, &Range::low);
  const double end = level ? to.x : to.y;
  gaps.push_back({end, end});
  const auto spot = [&](double along) { return level ? Spot{along, from.y} : Spot{from.x, along}; };
  double start = level ? from.x : from.y;
  for (const Range& gap : gaps) {
    if (gap.low > start)
      layout.grid.push_back({spot(start), spot(gap.low), grid_grey});
    start = std::max(start, gap.high);
  }
}

void add_grid(PanelLayout& layout, const std::vector<Box>& labels) {
  const Box plot = layout.plot;
  for (const Tick& tick : layout.x.ticks) {
    const double x = layout.spot_of(tick.value, layout.y.min).x;
    add_grid_line(layout, {x, plot.top}, {x, plot.bottom}, labels);
  }
  for (const Tick& tick : layout.y.ticks) {
    const double y = layout.spot_of(layout.x.min, tick.value).y;
    add_grid_line(layout, {plot.left, y}, {plot.right, y}, labels);
  }
}

}  // namespace

void annotate(PanelLayout& layout, const Chart& chart) {
  Occupancy drawn = occupancy_of_curves(layout);
  const Box plot = layout.plot;
  std::vector<std::pair<const Rule*, Stroke>> rules;
  for (const Rule& rule : chart.rules) {
    const bool level = rule.orientation == Orientation::horizontal;
    if (!is_within(level ? chart.y : chart.x, rule.at))
      continue;
    const Spot spot = level ? layout.spot_of(layout.x.min, rule.at) : layout.spot_of(rule.at, layout.y.max);
    const Stroke stroke{spot, level ? Spot{plot.right, spot.y} : Spot{spot.x, plot.bottom}, rule.colour,
                        Line::dashed};
    if (rule.shades_before)
      layout.patches.push_back({{plot.left, plot.top, spot.x, plot.bottom}, {0xF1F1F1}, ""});
    layout.strokes.push_back(stroke);
    drawn.add_line(stroke.from, stroke.to);
    rules.emplace_back(&rule, stroke);
  }
  std::vector<std::pair<const Mark*, Spot>> marks;
  for (const Mark& mark : chart.marks) {
    if (!is_within(chart.x, mark.x) || !is_within(chart.y, mark.y))
      continue;
    const Spot spot = layout.spot_of(mark.x, mark.y);
    // Rings on one spot go round each other.
    const auto beneath = std::ranges::count_if(marks, [&](const auto& other) {
      return std::hypot(other.second.x - spot.x, other.second.y - spot.y) < 2;
    });
    const double radius = ring_radius + 2 * std::min(static_cast<double>(beneath), 2.0);
    layout.symbols.push_back({spot, mark.colour, radius, true});
    drawn.add_label(Box{spot.x, spot.y, spot.x, spot.y}.grown(ring_radius - 1));
    marks.emplace_back(&mark, spot);
  }
  for (const auto& [rule, stroke] : rules) {
    const LabelText text = label_text(rule->label, plot);
    std::vector<LabelPlace> places = places_by_rule(stroke, rule->orientation, text);
    if (rule->shades_before)  // The label names the shade.
      std::erase_if(places, [](const LabelPlace& place) { return place.anchor != Anchor::end; });
    place_label(layout, drawn, text, places, as_ink(rule->colour));
  }
  for (const auto& [mark, spot] : marks) {
    const LabelText text = label_text(mark->label, plot);
    std::vector<LabelPlace> places = places_by_mark(spot, text);
    // A label beside another ring would be taken for that one's.
    for (const auto& other : marks)
      for (LabelPlace& place : places)
        place.cost += other.first != mark && place.box.grown(16).holds(other.second) ? 8 : 0;
    place_label(layout, drawn, text, places, as_ink(mark->colour));
  }
  add_grid(layout, drawn.labels());
}

}  // namespace clsweep
