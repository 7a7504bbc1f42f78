#pragma once
// The views behind sweep_figures.hpp, and the parts that they share.

#include <string>

#include "views/figures/sweep_figures.hpp"
#include "views/text/labels.hpp"

namespace clsweep {

// A panel for each series.
Figure groups_view(SeriesSpan series, Scale bandwidth_scale);
Figure threads_view(SeriesSpan series, Scale bandwidth_scale);
Figure heatmap_view(SeriesSpan series, Scale bandwidth_scale);

// Several series in a panel.
Figure saturation_view(SeriesSpan series, Scale bandwidth_scale);
Figure size_view(SeriesSpan series, Scale bandwidth_scale);
Figure search_view(SeriesSpan series, Scale bandwidth_scale);
Figure finish_view(SeriesSpan series, Scale bandwidth_scale);

// `stride` or `offset`: a panel for each kernel, with a curve for each device.
Figure pattern_view(SweepView view, SeriesSpan series, std::optional<Scale> bandwidth_scale);

// A panel for each kernel and variant, with a curve for each device.
inline constexpr std::size_t most_banded_devices = 3;
enum class Ordinate { bandwidth, share_of_peak };
Figure devices_view(SeriesSpan series, const ViewOptions& options, Ordinate ordinate);

// One device's best is so far below another's that a common linear scale would hide its curves.
bool are_far_apart(SeriesSpan series);

Curve envelope_curve(const Series& series, LaunchCount abscissa, const std::string& label,
                     const Style& style);
// With a ring at its knee, whose count is followed by `suffix`.
void add_envelope(Chart& chart, const Series& series, const std::string& label, const Style& style,
                  LaunchCount abscissa, Ordinate ordinate, std::string_view suffix);
void arrange_overlay(Figure& figure);

// " or fewer" where the knee is only the smallest count that was tried.
std::string_view knee_suffix(const Series& series, LaunchCount count);

std::string point_detail(const std::string& series_name, const Measured& point);
Sample bandwidth_sample(double x, const Measured& point, const std::string& series_name);

inline double abscissa_of(const Measured& point, LaunchCount abscissa) {
  return static_cast<double>(count_of(point, abscissa));
}

Axis count_axis(LaunchCount count);
Axis share_axis();
Rule threshold_rule(Share threshold);
Axis bandwidth_axis(Scale scale);
std::vector<Rule> pin_rules(const Series& series);

}  // namespace clsweep
