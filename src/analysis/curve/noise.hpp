#pragma once

// How far a curve's figures can be trusted, by the curve itself. Its points were measured in a shuffled
// order, so whatever else the machine did shows as scatter between neighbours, which no point's own interval
// covers.

#include "analysis/curve/curve.hpp"

namespace clsweep {

// A curve for each group size, or one of all points where the file has no sizes, by ascending count.
std::vector<SomePoints> curves_by_group_size(Points points);

// Sizes are natural logarithms of ratios: for a few percent, the share itself.
struct Noise {
  bool is_known = false;  // A few points with no intervals show none.
  double scatter = 0;     // A standard deviation, which a few wild points do not move.
  double spike = 0;       // The most by which a point exceeds what both of its neighbours allow.

  // Then peaks, knees and verdicts are taken as measured.
  [[nodiscard]] bool is_slight() const;
  // How far one figure may be off, and how far the best of them may be too high.
  [[nodiscard]] double margin() const;
  [[nodiscard]] double luck_of_peak() const;
};

Noise noise_of(Points points, Gbps peak);

inline double log_ratio(const Measured& one, const Measured& other) {
  return std::log(one.bandwidth / other.bandwidth);
}

// How far a point lies above the straight line between its neighbours, on log axes.
double above_chord(const Measured& before, const Measured& point, const Measured& after);

// The true bandwidth of the point is very likely within this.
Interval bounds_of(const Measured& point, const Noise& noise);

}  // namespace clsweep
