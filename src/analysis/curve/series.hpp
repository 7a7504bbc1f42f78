#pragma once

// Rows sorted into curves, each with what it says. Views format that, and work out nothing of their own.

#include "analysis/curve/saturation.hpp"

namespace clsweep {

// The loss that `compare` and `fleet` let pass.
inline constexpr Share default_tolerance{0.05};

// A search leaves a trail: a few points of many variants, which say nothing of a curve's shape.
enum class SeriesKind { curve, trail };

// The ok rows of one device and one kind of work. A copy shares the points.
struct Series {
  DeviceKey source;
  WorkKey work;
  std::optional<ComputeUnits> compute_units;
  std::optional<ComputeUnits> reported_units;
  std::optional<Gbps> pin;
  Completion completion = Completion::finished;
  SeriesKind kind = SeriesKind::curve;
  // Never empty. Of repeats the best counts, but a winner that `tune` measured again replaces the sample that
  // made it one.
  Points points;
  std::shared_ptr<const std::vector<Measured>> storage;
  Saturation found;
  std::optional<Seconds> peak_time;  // Of one launch, which may cover only a window.
  // Where most launches were measured twice or more: how far their worst figures are typically below their
  // best.
  std::optional<Share> gap_between_runs;
};

using SeriesSpan = std::span<const Series>;

// Ordered by device, then work, so that the order of the rows does not matter. The functions below need that
// order.
std::vector<Series> group_series(const RowList& rows, Share threshold);

// Each once, ascending.
std::vector<DeviceKey> devices_of(SeriesSpan series);
SeriesSpan series_of(SeriesSpan series, const DeviceKey& device);
// The series of one device, kernel and type: the variants and array sizes of one job.
std::vector<SeriesSpan> families_of(SeriesSpan series);

// Some point has the flag.
bool has_flag(const Series& series, Flag flag);

}  // namespace clsweep
