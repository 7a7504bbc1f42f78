#pragma once
// The figures of a sweep or a search.

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "analyze/saturation.hpp"
#include "present/figure.hpp"
#include "present/terminal_chart.hpp"

namespace clsweep::present {

enum class SweepView { groups, threads, heatmap, saturation, size, search };
constexpr auto names_of(SweepView) {
  return std::to_array<std::string_view>({"groups", "threads", "heatmap", "saturation", "size", "search"});
}

struct ViewOptions {
  Share threshold = analyze::default_threshold;
  Scale bandwidth_scale = Scale::linear;
};

// What one figure can hold and still be read.
inline constexpr std::size_t most_figure_series =
    48;  // A curve of `size`, or a panel of `search`, counts as one.
inline constexpr std::size_t most_figure_points = 20'000;

// The series that have what the view needs. Another tool's file may have no groups, or no array sizes.
std::vector<analyze::Series> suited_to(SweepView view, std::span<const analyze::Series> series);

// The series worth a panel in a figure that nobody asked for by name: not the short trails of a search, and
// of a scan over many array sizes only the largest.
std::vector<analyze::Series> main_curves(std::span<const analyze::Series> series);

// What searches left behind.
std::vector<analyze::Series> searched_series(std::span<const analyze::Series> series);

bool within_limits(SweepView view, std::span<const analyze::Series> series);

// `series` is not empty, and suited to the view.
Figure sweep_figure(SweepView view, std::span<const analyze::Series> series, const ViewOptions& options);

// The best bandwidth at each count of work-items, in characters. The series are of one device.
std::string terminal_curves(std::span<const analyze::Series> series, Share threshold, std::size_t columns,
                            Ink colouring);

}  // namespace clsweep::present
