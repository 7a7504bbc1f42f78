#pragma once
// The views behind sweep_figures.hpp, and the parts that they share.

#include <string>

#include "present/labels.hpp"
#include "present/sweep_figures.hpp"

namespace clsweep::present {

using SeriesSpan = std::span<const analyze::Series>;

// A panel for each series.
Figure groups_view(SeriesSpan series, const ViewOptions& options);
Figure threads_view(SeriesSpan series, const ViewOptions& options);
Figure heatmap_view(SeriesSpan series, const ViewOptions& options);

// Several series in a panel.
Figure saturation_view(SeriesSpan series, const ViewOptions& options);
Figure size_view(SeriesSpan series, const ViewOptions& options);
Figure search_view(SeriesSpan series, const ViewOptions& options);

WorkKey without_array(WorkKey work);

// A knee means nothing on a curve with no shape, or on one whose peak is not the memory's.
bool has_knee(const analyze::Saturation& saturation);

// Some tools hold the count of groups fixed and vary their size. Such a series is one curve.
bool has_curves_by_size(const analyze::Series& series);

std::string point_detail(const std::string& series_name, const analyze::Measured& point);
Sample bandwidth_sample(double x, const analyze::Measured& point, const std::string& series_name);

Axis work_items_axis();
Axis bandwidth_axis(Scale scale);
std::vector<Rule> pin_rules(const analyze::Series& series);

}  // namespace clsweep::present
