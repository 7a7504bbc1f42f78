#include "render/axis.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include <fmt/format.h>

#include "render/typography.hpp"

namespace clsweep {
namespace {

struct TickUnit {
  double size;
  const char* suffix;
};

// In the largest unit that leaves at least one.
std::string in_tick_units(double value, std::initializer_list<TickUnit> units) {
  const TickUnit* chosen = units.begin();
  for (const TickUnit& unit : units)
    if (value >= unit.size * 0.9999)
      chosen = &unit;
  const double amount = value / chosen->size;
  return fmt::format("{:.{}g}{}", amount, amount < 1e4 ? 4 : 6, chosen->suffix);
}

double stretched(Scale scale, double value) {
  return scale == Scale::linear ? value : std::log(value);
}

double unstretched(Scale scale, double value) {
  return scale == Scale::linear ? value : std::exp(value);
}

bool ticks_clear(const FittedAxis& axis, const Tick& first, const Tick& second, Orientation orientation,
                 double length, double gap) {
  const double need = orientation == Orientation::horizontal
                          ? (text_width(first.label, small_font) + text_width(second.label, small_font)) / 2
                          : small_font;
  return (axis.share_at(second.value) - axis.share_at(first.value)) * length >= need + gap;
}

// The values that an axis could name; the higher the `sparseness`, the fewer.
std::vector<double> tick_values(const FittedAxis& axis, int sparseness) {
  std::vector<double> values;
  const auto add = [&](double value) {
    if (axis.holds(value))
      values.push_back(value);
  };
  if (axis.scale == Scale::linear) {
    const double decade =
        std::pow(10.0, std::floor(std::log10(axis.max - axis.min)) - 1 + std::floor(sparseness / 3.0));
    const double step = decade * std::array{1, 2, 5}.at(static_cast<std::size_t>(sparseness % 3));
    for (int i = 0; i <= 100; ++i)
      add((std::ceil(axis.min / step - 1e-9) + i) * step + 0.0);
    return values;
  }
  const double base = axis.scale == Scale::log2 ? 2 : 10;
  const auto exponent_of = [&](double value) {
    return static_cast<int>(std::floor(std::log(value) / std::log(base)));
  };
  for (int exponent = exponent_of(axis.min); exponent <= exponent_of(axis.max) + 1; ++exponent) {
    if (exponent % std::max(sparseness, 1) != 0)
      continue;
    add(std::pow(base, exponent));
    if (axis.scale == Scale::log10 && sparseness == 0) {
      add(2 * std::pow(base, exponent));
      add(5 * std::pow(base, exponent));
    }
  }
  return values;
}

// The next logarithm of a power of ten, or of twice or five times one, in the direction of `sign`.
double round_level(double from, bool by_decades, double sign) {
  const double decade = std::floor(from / std::numbers::ln10) * std::numbers::ln10;
  double nearest = decade + (sign > 0 ? std::numbers::ln10 : 0);
  for (const double level : {decade + std::log(2), decade + std::log(5)})
    if (!by_decades && sign * level >= sign * from && sign * level < sign * nearest)
      nearest = level;
  return nearest;
}

// The ends in stretched units, with a margin that keeps markers off the frame.
Range axis_ends(const Axis& axis, const std::vector<double>& values, Orientation orientation) {
  std::optional<Range> seen;
  const auto include = [&](double value) {
    if (!is_within(axis, value))
      return;
    const double at = stretched(axis.scale, value);
    seen = seen ? Range{std::min(seen->low, at), std::max(seen->high, at)} : Range{at, at};
  };
  std::ranges::for_each(values, include);
  for (const auto& end : {axis.min, axis.max})
    if (end)
      include(*end);
  Range ends = seen.value_or(Range{0, 1});
  const double span = ends.high - ends.low;
  if (span <= 1e-6 * std::abs(ends.high)) {
    const double half = axis.scale == Scale::linear && ends.high != 0 ? std::abs(ends.high) * 0.05 : 1;
    return {axis.min && axis.scale == Scale::linear ? ends.low : ends.low - half, ends.high + half};
  }
  // The top has room for the label of a rule.
  ends.low -= axis.min ? 0 : span * 0.04;
  ends.high += axis.max ? 0 : span * (orientation == Orientation::vertical ? 0.1 : 0.04);
  // Between the ticks of a log scale a level is hard to read, and beyond the last one it cannot be.
  if (axis.scale == Scale::log10 && orientation == Orientation::vertical && span > std::log(2)) {
    const bool by_decades = span > std::log(150);
    if (!axis.min)
      ends.low = round_level(seen->low - span * 0.01, by_decades, -1);
    if (!axis.max)
      ends.high = std::max(ends.high, round_level(seen->high, by_decades, 1));
  }
  return ends;
}

}  // namespace

double FittedAxis::share_at(double value) const {
  return (stretched(scale, value) - stretched(scale, min)) / (stretched(scale, max) - stretched(scale, min));
}

bool can_show(const Axis& axis, double value) {
  // The limits keep ends and steps finite, and admit neither NaN nor infinity.
  constexpr double extreme = 1e30;
  return value < extreme && value > (axis.scale == Scale::linear ? -extreme : 1 / extreme);
}

bool is_within(const Axis& axis, double value) {
  return can_show(axis, value) && value >= axis.min.value_or(value) && value <= axis.max.value_or(value);
}

void ChartValues::add(const Chart& chart) {
  for (const Curve& curve : chart.curves) {
    for (const Sample& sample : curve.samples) {
      x.push_back(sample.x);
      if (is_within(chart.x, sample.x))
        y.push_back(sample.y);
    }
  }
  for (const Rule& rule : chart.rules)
    (rule.orientation == Orientation::horizontal ? y : x).push_back(rule.at);
  for (const Mark& mark : chart.marks) {
    x.push_back(mark.x);
    y.push_back(mark.y);
  }
}

FittedAxis fit_axis(const Axis& axis, const std::vector<double>& values, Orientation orientation,
                    double length) {
  const Range ends = axis_ends(axis, values, orientation);
  FittedAxis fitted{
      axis.label, axis.scale, unstretched(axis.scale, ends.low), unstretched(axis.scale, ends.high), {}};
  const double gap = orientation == Orientation::vertical ? 13 : axis.scale == Scale::linear ? 18 : 5;
  const auto touching = [&](const Tick& a, const Tick& b) {
    return !ticks_clear(fitted, a, b, orientation, length, gap);
  };
  for (int sparseness = 0;; ++sparseness) {
    fitted.ticks.clear();
    for (const double value : tick_values(fitted, sparseness))
      if (axis.notation != Notation::count || std::abs(value - std::round(value)) < 1e-6)
        fitted.ticks.push_back({value, tick_text(value, axis.notation)});
    if (std::ranges::adjacent_find(fitted.ticks, touching) == fitted.ticks.end())
      break;
  }
  if (fitted.ticks.size() < 2 && axis.scale != Scale::linear) {
    // Less than one step of a log scale is shown, where it is nearly linear.
    const Axis linear{.notation = axis.notation, .min = fitted.min, .max = fitted.max};
    fitted.ticks = fit_axis(linear, {}, orientation, length * 0.6).ticks;
  }
  return fitted;
}

FittedAxis fit_categories(const Categories& categories, Orientation orientation, double length) {
  const auto count = static_cast<double>(std::max<std::size_t>(categories.names.size(), 1));
  FittedAxis fitted{categories.label, Scale::linear, -0.5, count - 0.5, {}};
  // Numbers side by side would read as one.
  const double gap = orientation == Orientation::horizontal ? 6 : 0.5;
  for (std::size_t i = 0; i < categories.names.size(); ++i) {
    const Tick tick{static_cast<double>(i), categories.names[i]};
    if (fitted.ticks.empty() || ticks_clear(fitted, fitted.ticks.back(), tick, orientation, length, gap))
      fitted.ticks.push_back(tick);
  }
  return fitted;
}

std::string tick_text(double value, Notation notation) {
  if (value == 0 && notation != Notation::percent)
    return "0";
  switch (notation) {
    case Notation::count:
      // Only powers of two are shortened, so that a count is never rounded.
      if (value >= 1024 && std::exp2(std::round(std::log2(value))) == value)
        return in_tick_units(value, {{0x1p10, "K"}, {0x1p20, "M"}, {0x1p30, "G"}, {0x1p40, "T"}});
      return fmt::format("{:.12g}", value);
    case Notation::bytes:
      return in_tick_units(
          value, {{1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}, {0x1p40, " TiB"}});
    case Notation::seconds:
      return in_tick_units(value, {{1e-9, " ns"}, {1e-6, " µs"}, {1e-3, " ms"}, {1, " s"}});
    case Notation::percent: return fmt::format("{:.6g}%", value * 100);
    case Notation::number: break;
  }
  if (value >= 1e5 && std::fmod(value, 1e3) == 0)
    return in_tick_units(value, {{1e3, " k"}, {1e6, " M"}, {1e9, " G"}, {1e12, " T"}});
  return fmt::format("{:.6g}", value);
}

}  // namespace clsweep
