#pragma once
// Where an axis ends, and which values it names.

#include <cmath>
#include <string>
#include <vector>

#include "render/figure.hpp"

namespace clsweep {

struct Tick {
  double value = 0;
  std::string label;
};

struct FittedAxis {
  std::string label;
  Scale scale = Scale::linear;
  double min = 0;
  double max = 1;
  std::vector<Tick> ticks;

  // 0 at `min` and 1 at `max`.
  [[nodiscard]] double share_at(double value) const;
  [[nodiscard]] bool holds(double value) const { return std::abs(share_at(value) - 0.5) < 0.5 + 1e-9; }
};

bool can_show(const Axis& axis, double value);
// Between the ends that the axis states.
bool is_within(const Axis& axis, double value);

// All that the axes of some charts must hold.
struct ChartValues {
  std::vector<double> x;
  std::vector<double> y;

  void add(const Chart& chart);
};

// Holds the values, with as many ticks as fit without touching on an axis `length` pixels long.
FittedAxis fit_axis(const Axis& axis, const std::vector<double>& values, Orientation orientation,
                    double length);

// The name at index i stands at the value i. Names that would touch a neighbour are left out.
FittedAxis fit_categories(const Categories& categories, Orientation orientation, double length);

std::string tick_text(double value, Notation notation);

}  // namespace clsweep
