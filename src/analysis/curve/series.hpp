#pragma once

// Rows sorted into curves, each with what it says. Views format that, and work out nothing of their own.

#include <map>
#include <set>
#include <vector>

#include "analysis/curve/saturation.hpp"

namespace clsweep {

// The loss that `compare` and `fleet` let pass.
inline constexpr Share default_tolerance{0.05};

// A search leaves a few points of many variants, which say nothing of a curve's shape. They never join a
// sweep's points, even of the same work.
enum class SeriesKind { sweep, search };
constexpr auto names_of(SeriesKind) {
  return std::to_array<std::string_view>({"sweep", "search"});
}

// The ok rows of one device and one kind of work. A copy shares the points.
struct Series {
  DeviceKey source;
  WorkKey work;
  std::optional<ComputeUnits> compute_units;
  std::optional<ComputeUnits> reported_units;
  std::optional<Gbps> pin;
  Completion completion = Completion::finished;
  SeriesKind kind = SeriesKind::sweep;
  // Never empty. Of repeats the best counts, but a winner that `tune` measured again replaces the sample that
  // made it one.
  Points points;
  std::shared_ptr<const std::vector<Measured>> storage;
  Saturation found;
  std::optional<Seconds> peak_time;  // Of one launch, which may cover only a window.
  // Where most launches were measured twice or more: how far their worst figures are typically below their
  // best.
  std::optional<Share> gap_between_runs;
  // Of a kernel captured from a program: the note of each launch, which gives the conditions on using it.
  std::shared_ptr<const std::map<Launch, std::string>> conditions;

  // Else all of its points are set aside: it can be drawn, but `found` says nothing.
  [[nodiscard]] bool is_proven() const { return found.peak.is_proven(); }
  [[nodiscard]] Gbps peak() const { return found.peak.bandwidth; }
  [[nodiscard]] bool is_from_memory() const { return !is_not_memory(found.peak.flags); }
  // Where the range decides the work-items, shapes are rivals and form no curve.
  [[nodiscard]] bool varies_only_shape() const { return work.own.form == LaunchForm::each; }
  // The smallest count that was tried is no knee: the true one may be anywhere below it.
  [[nodiscard]] bool knee_is_upper_bound(LaunchCount count) const {
    return !varies_only_shape() && !found.knee_range && found.knee.is_upper_bound(count);
  }
};

using SeriesSpan = std::span<const Series>;
using SeriesList = std::vector<const Series*>;

SeriesList list_of(SeriesSpan series);

SeriesList of_kind(SeriesSpan series, SeriesKind kind);

// Without those that are not `is_proven`.
std::vector<Series> proven_series(SeriesSpan series);

// For what takes a span.
std::vector<Series> copies_of(const SeriesList& series);

// What rival variants have in common, on arrays of any size.
inline WorkKey job_of(const WorkKey& work) {
  return without_array(job_at_its_size(work));
}

// Those that were captured from a program, each as its `kernel_of`.
std::set<WorkKey> captured_kernels(const RowList& rows);

// By some part of their work, such as `without_array`. Each list keeps their order.
std::map<WorkKey, SeriesList> by_work(const SeriesList& series, WorkKey (*part)(const WorkKey&));

// Ordered by device, then work, so that the order of the rows does not matter. The functions below need that
// order.
std::vector<Series> group_series(const RowList& rows, Share threshold);

// Each once, ascending.
std::vector<DeviceKey> devices_of(SeriesSpan series);
SeriesSpan series_of(SeriesSpan series, const DeviceKey& device);
// The series of one device, kernel and type: the variants and array sizes of one job.
std::vector<SeriesSpan> families_of(SeriesSpan series);

// Some tools hold the count of groups fixed and vary their size. Such a series is one curve.
bool has_curves_by_size(const Series& series);

// Some point has the flag.
bool has_flag(const Series& series, Flag flag);

}  // namespace clsweep
