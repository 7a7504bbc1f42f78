#pragma once
// The figures of a sweep or a search.

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "analysis/findings/contrast.hpp"
#include "analysis/findings/findings.hpp"
#include "render/figure.hpp"
#include "render/terminal_chart.hpp"

namespace clsweep {

enum class SweepView { groups, threads, heatmap, saturation, size, search, finish, devices, stride, offset };
constexpr auto names_of(SweepView) {
  return std::to_array<std::string_view>({"groups", "threads", "heatmap", "saturation", "size", "search",
                                          "finish", "devices", "stride", "offset"});
}

// What one figure can hold and still be read. A curve of `size`, or a panel of `search`, is one series.
inline constexpr std::size_t most_figure_series = 48;
inline constexpr std::size_t most_figure_points = 20'000;

// The series that have what the view needs. Another tool's file may have no groups, or no array sizes.
std::vector<Series> suited_to(SweepView view, SeriesSpan series);

// The series worth a panel in a figure that nobody asked for by name: not the short trails of a search, and
// of a scan over many array sizes only the largest that has a whole curve.
std::vector<Series> main_curves(SeriesSpan series);

// Calls were timed on arrays of several sizes.
bool has_calls_by_length(SeriesSpan series);

// For `stride` or `offset`: some kernel was measured with several.
bool has_steps_along(SweepView view, SeriesSpan series);

bool within_limits(SweepView view, SeriesSpan series);

enum class Extent { rise, whole };

struct ViewOptions {
  std::optional<Scale> bandwidth_scale;  // By default linear, unless that would flatten a device's curves.
  // For devices on one pair of axes. Workgroups give way to work-items if some series does not vary them.
  LaunchCount abscissa = LaunchCount::workgroups;
  Extent extent = Extent::rise;
};

// `series` is not empty, and suited to the view.
Figure sweep_figure(SweepView view, SeriesSpan series, const ViewOptions& options = {});

// The best bandwidth at each count of work-items, in characters. The series are of one device. Noisy ones
// would be a cloud, and are only named.
std::string terminal_curves(SeriesSpan series, std::size_t columns, Ink colouring);

}  // namespace clsweep
