#include "views/figures/sweep_figures.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "views/figures/sweep_views.hpp"

namespace clsweep {
namespace {

bool suits_view(SweepView view, const Series& series) {
  switch (view) {
    case SweepView::groups: return has_curves_by_size(series);
    case SweepView::heatmap:
      return std::ranges::any_of(series.points, [](const Measured& point) {
        return point.launch.groups && point.launch.group_size;
      });
    case SweepView::size: return series.work.array.has_value();
    case SweepView::finish:
      return series.work.array && from_name<ElementType>(series.work.type) && own_peak(series).call_time();
    default: return true;
  }
}

// The other views draw only the best launches.
bool draws_every_launch(SweepView view) {
  return view <= SweepView::heatmap || view == SweepView::search;
}

// What a reader of the figure alone must know of the measurements.
std::string measurement_note(SweepView view, SeriesSpan series) {
  const auto some_point = [&](auto holds) {
    return std::ranges::any_of(series,
                               [&](const Series& one) { return std::ranges::any_of(one.points, holds); });
  };
  const auto arrays = set_of(series, [](const Series& one) { return one.work.array; });
  const bool overlays_devices = view == SweepView::devices || view == SweepView::saturation;
  std::string note;
  if ((view <= SweepView::saturation || view == SweepView::devices) &&
      std::ranges::any_of(series, [](const Series& one) { return one.found.is_too_noisy(); }))
    note += " Where the figures scatter too much to place a knee, none is marked.";
  if (view != SweepView::size &&
      std::ranges::any_of(series, [](const Series& one) { return one.found.is_only_a_rise(); }))
    note += " A deep variant was measured with few groups alone, and is held against its kernel's peak.";
  if (view != SweepView::heatmap && !overlays_devices &&
      std::ranges::any_of(series, [](const Series& one) { return one.pin.has_value(); }))
    note += " The pin bandwidth is the most that the memory's wiring can carry.";
  if (some_point([](const Measured& point) { return is_not_memory(point.flags); }))
    note +=
        fmt::format(" {} are not memory bandwidth: they may come from a cache, or exceed the pin bandwidth.",
                    view == SweepView::heatmap ? "Grey cells" : "Hollow points");
  if (some_point(std::not_fn(&Measured::is_proven)))
    note += fmt::format(" Launches that were not shown to compute the same as the program's own are {}.",
                        !draws_every_launch(view)    ? "left out"
                        : view == SweepView::heatmap ? "grey; do not use them"
                                                     : "hollow; do not use them");
  if (view != SweepView::heatmap && !(overlays_devices && devices_of(series).size() > most_banded_devices) &&
      some_point([](const Measured& point) { return point.interval.has_value(); }))
    note += fmt::format(" {} are 90% intervals of the median, often too narrow to see.",
                        view == SweepView::search ? "Bars" : "Bands");
  if (view != SweepView::size && *arrays.begin())
    note += fmt::format(" Arrays of {}{}.", describe(**arrays.begin()),
                        arrays.size() == 1 ? "" : " to " + describe(**arrays.rbegin()));
  return note;
}

}  // namespace

std::string_view knee_suffix(const Series& series, LaunchCount count) {
  return series.knee_is_upper_bound(count) ? " or fewer" : "";
}

std::string point_detail(const std::string& series_name, const Measured& point) {
  std::string detail = fmt::format("{} GB/s", gbps_text(point.bandwidth));
  if (point.interval)
    detail += fmt::format(" ({} to {})", gbps_text(point.interval->low), gbps_text(point.interval->high));
  detail += "\n" + launch_text(point.launch);
  if (point.launch.groups && point.launch.group_size)
    detail += ", " + counted(point.launch.work_items.value, "work-item");
  if (!series_name.empty())
    detail += "\n" + series_name;
  if (const std::string flags = describe(point.flags); !flags.empty())
    detail += fmt::format("\n{}{}", flags, is_not_memory(point.flags) ? ": not memory bandwidth" : "");
  return detail;
}

Sample bandwidth_sample(double x, const Measured& point, const std::string& series_name) {
  Sample sample{x, point.bandwidth.value, std::nullopt, point_detail(series_name, point),
                is_not_memory(point.flags) || !point.is_proven()};
  if (point.interval)
    sample.band = Range{point.interval->low.value, point.interval->high.value};
  return sample;
}

Axis count_axis(LaunchCount count) {
  return {count == LaunchCount::workgroups ? "Workgroups" : "Work-items (threads)", Scale::log2,
          Notation::count};
}

Axis share_axis() {
  return {"Share of peak bandwidth", Scale::linear, Notation::percent, 0.0};
}

Rule threshold_rule(Share threshold) {
  return {Orientation::horizontal, threshold.value, percent_text(threshold) + " of peak"};
}

Axis bandwidth_axis(Scale scale) {
  return {"Bandwidth (GB/s)", scale, Notation::number,
          scale == Scale::linear ? std::optional{0.0} : std::nullopt};
}

std::vector<Rule> pin_rules(const Series& series) {
  if (!series.pin)
    return {};
  return {{Orientation::horizontal, series.pin->value,
           fmt::format("pin bandwidth {:.{}f}", series.pin->value, series.pin->value < 100 ? 1 : 0)}};
}

std::vector<Series> suited_to(SweepView view, SeriesSpan series) {
  return copies_of(those_of(list_of(series), std::bind_front(suits_view, view)));
}

std::vector<Series> main_curves(SeriesSpan series) {
  const auto merit = [](const Series* one) { return std::pair{one->found.has_shape, one->work.array}; };
  std::vector<Series> curves;
  for (const SeriesSpan family : families_of(series)) {
    const SeriesList sweeps = of_kind(family, SeriesKind::sweep);
    // Beside whole curves, a scan's few launches would make a panel that is almost empty.
    const bool any_whole =
        std::ranges::any_of(sweeps, [](const Series* one) { return one->found.has_shape; });
    for (const auto& [variant, sizes] : by_work(sweeps, without_array))
      for (const Series* one : sizes)
        if (sizes.size() <= 2 || (one == std::ranges::max(sizes, {}, merit) &&
                                  (one->found.has_shape || one->found.is_only_a_rise() || !any_whole)))
          curves.push_back(*one);
  }
  const auto is_stepped = [](const Series& one) { return has_stride_or_offset(one.work); };
  if (!std::ranges::all_of(curves, is_stepped))
    std::erase_if(curves, is_stepped);
  return curves;
}

bool has_calls_by_length(SeriesSpan series) {
  return set_of(suited_to(SweepView::finish, series), [](const Series& one) {
           return one.work.array;
         }).size() > 1;
}

bool within_limits(SweepView view, SeriesSpan series) {
  if (view >= SweepView::stride)
    return devices_of(series).size() <= most_figure_series;
  std::set<std::pair<DeviceKey, WorkKey>> drawn;
  std::size_t points = 0;
  for (const Series& one : series) {
    drawn.emplace(one.source, view == SweepView::search || view == SweepView::finish
                                  ? kernel_and_type(one.work)
                              : view == SweepView::size ? without_array(one.work)
                                                        : one.work);
    points += view == SweepView::size || view == SweepView::finish ? 1 : one.points.size();
  }
  return drawn.size() <= most_figure_series && points <= most_figure_points;
}

bool are_far_apart(SeriesSpan series) {
  constexpr double most_on_one_scale = 10;
  std::map<DeviceKey, Gbps> best;
  for (const Series& one : series)
    best[one.source] = std::max(best[one.source], one.peak());
  const auto [low, high] =
      std::ranges::minmax_element(best, {}, [](const auto& entry) { return entry.second; });
  return high->second / low->second > most_on_one_scale;
}

Figure sweep_figure(SweepView view, SeriesSpan all, const ViewOptions& options) {
  const std::vector<Series> proven = proven_series(all);
  const SeriesSpan series = draws_every_launch(view) ? all : proven;
  if (series.empty())
    throw InputError(fmt::format(
        "--kind {} draws the best launches, and all of these are unproven; try --kind threads", name(view)));
  constexpr std::array views{groups_view, threads_view, heatmap_view, saturation_view,
                             size_view,   search_view,  finish_view};
  const Scale scale = options.bandwidth_scale.value_or(are_far_apart(series) ? Scale::log10 : Scale::linear);
  Figure figure;
  if (view >= SweepView::stride)
    return pattern_view(view, series, options.bandwidth_scale);
  if (view == SweepView::devices)
    figure = devices_view(series, {scale, options.abscissa, options.extent}, Ordinate::bandwidth);
  else if (view == SweepView::saturation && devices_of(series).size() > 1)
    figure = devices_view(series, {scale, LaunchCount::work_items, options.extent}, Ordinate::share_of_peak);
  else
    figure = views.at(static_cast<std::size_t>(view))(series, scale);
  if (view != SweepView::finish)
    figure.note += measurement_note(view, all);
  return figure;
}

}  // namespace clsweep
