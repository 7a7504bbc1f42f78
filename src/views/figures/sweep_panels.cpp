// The views that give each series a panel of its own.

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analysis/findings/contrast.hpp"
#include "render/axis.hpp"
#include "render/table.hpp"
#include "views/figures/sweep_views.hpp"

namespace clsweep {
namespace {

// A style for each group size that the legend names: all of a few, else a spread of them.
std::map<GroupSize, Style> group_size_styles(SeriesSpan series) {
  constexpr std::size_t most_named = 10;
  std::set<GroupSize> sizes;
  for (const Series& one : series)
    if (has_curves_by_size(one))
      std::ranges::copy(group_sizes_of(one.points), std::inserter(sizes, sizes.end()));
  const auto is_round = [](GroupSize size) { return std::has_single_bit(size.value); };
  if (sizes.size() > most_named && std::ranges::count_if(sizes, is_round) >= 3)
    std::erase_if(sizes, std::not_fn(is_round));
  const std::vector<GroupSize> ordered(sizes.begin(), sizes.end());
  const std::size_t named = std::min(ordered.size(), most_named);
  std::map<GroupSize, Style> styles;
  for (std::size_t i = 0; i < named; ++i)
    styles[ordered[named == 1 ? 0 : i * (ordered.size() - 1) / (named - 1)]] = ordered_style(i, named);
  return styles;
}

std::vector<Curve> curves_by_size(const Series& series, LaunchCount abscissa,
                                  const std::map<GroupSize, Style>& styles) {
  std::map<GroupSize, std::vector<Sample>> samples;
  for (const Measured& point : series.points)
    if (point.launch.group_size)
      samples[*point.launch.group_size].push_back(bandwidth_sample(abscissa_of(point, abscissa), point, ""));
  std::vector<Curve> curves;
  for (const auto& [size, of_size] : samples)
    if (!styles.contains(size))
      curves.push_back({"other", of_size, {muted, of_size.size() == 1 ? Marker::circle : Marker::none}});
  // A size that this series lacks has an empty curve, which keeps the legend in order.
  for (const auto& [size, style] : styles)
    curves.push_back({std::to_string(size.value), samples[size], style});
  return curves;
}

Mark knee_mark(const Series& series, LaunchCount abscissa) {
  const Saturation& saturation = series.found;
  const Measured knee = saturation.knee.along(abscissa).value();
  const std::string launch =
      counted(count_of(knee, abscissa), abscissa == LaunchCount::workgroups ? "group" : "work-item");
  const bool rising = saturation.verdict == Verdict::still_rising;
  return {abscissa_of(knee, abscissa), knee.bandwidth.value,
          fmt::format("{} of {}:\n{}{}", percent_text(saturation.threshold), rising ? "best so far" : "peak",
                      launch, knee_suffix(series, abscissa))};
}

std::string series_subtitle(const std::string& work, const Saturation& saturation) {
  const std::string peak = gbps_text(saturation.peak.bandwidth);
  const std::string lead = work.empty() ? "" : work + ": ";
  const Flags& flags = saturation.peak.flags;
  if (!saturation.peak.is_proven())
    return lead + "every launch is unproven";
  if (is_not_memory(flags))
    return lead + (flags.has(Flag::cached) ? "cached" : "above pin") + ", not memory bandwidth";
  std::string text = lead +
                     (saturation.is_only_a_rise()                   ? "its rise only, up to "
                      : saturation.verdict == Verdict::still_rising ? "still rising at "
                      : saturation.noise.is_slight()                ? "peak "
                                                                    : "noisy, at best ") +
                     peak + " GB/s";
  for (const Flag flag : {Flag::throttled, Flag::unchecked, Flag::overcounted, Flag::estimated})
    if (flags.has(flag))
      text += fmt::format(", {}", name(flag));
  return text;
}

// A few devices stand side by side, a column each, if they have equally many series.
template <class Draw>
Figure figure_by_series(const std::string& title, SeriesSpan series, const Draw& draw) {
  std::map<DeviceKey, std::size_t> counts;
  std::vector<std::pair<std::size_t, const Series*>> order;
  for (const Series& one : series)
    order.emplace_back(counts[one.source]++, &one);
  const bool in_columns =
      counts.size() > 1 && counts.size() <= 4 &&
      std::ranges::all_of(counts, [&](const auto& count) { return count.second == counts.begin()->second; });
  if (in_columns)
    std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first; });

  const Labels labels{series};
  const bool several = labels.several_devices();
  Figure figure{.title = several ? title : fmt::format("{}: {}", title, labels.device(series.front().source)),
                .shared = SharedAxes::both};
  figure.columns = in_columns                                ? counts.size()
                   : series.size() > 9                       ? 4
                   : series.size() > 4 || series.size() == 3 ? 3
                                                             : 2;
  for (const auto& entry : order) {
    const Series& one = *entry.second;
    const std::string work = Labels{series_of(series, one.source)}.work(one.work);
    figure.panels.push_back({several ? labels.device(one.source) : work,
                             series_subtitle(several ? work : "", one.found), draw(one)});
  }
  return figure;
}

template <class Count>
Categories heatmap_categories(const std::string& label, std::map<Count, std::size_t>& index_of) {
  Categories categories{label, {}};
  for (auto& [count, index] : index_of) {
    index = categories.names.size();
    categories.names.push_back(tick_text(count.real(), Notation::count));
  }
  return categories;
}

struct HeatmapPoints {
  std::vector<Measured> shown;
  bool is_thinned = false;
};

// Each group size has its knee and its wave at counts of its own, which would leave the map mostly blank.
HeatmapPoints heatmap_points(const Series& series) {
  std::vector<Measured> all;
  std::map<Workgroups, std::size_t> sizes_at;
  std::set<GroupSize> sizes;
  for (const Measured& point : series.points) {
    if (!point.launch.groups || !point.launch.group_size)
      continue;
    all.push_back(point);
    ++sizes_at[*point.launch.groups];
    sizes.insert(*point.launch.group_size);
  }
  std::vector<Measured> common = all;
  std::erase_if(common, [&](const Measured& point) {
    return sizes_at[*point.launch.groups] * 2 <= sizes.size() &&
           point.launch.groups != series.found.peak.launch.groups;
  });
  const bool thin = all.size() * 5 < sizes_at.size() * sizes.size() * 3 && common.size() * 2 > all.size();
  return {thin ? common : all, thin};
}

Heatmap series_heatmap(Gbps top, const Series& series) {
  const std::vector<Measured> points = heatmap_points(series).shown;
  std::map<GroupSize, std::size_t> columns;
  std::map<Workgroups, std::size_t> rows;
  for (const Measured& point : points) {
    columns.emplace(*point.launch.group_size, 0);
    rows.emplace(*point.launch.groups, 0);
  }
  Heatmap map{heatmap_categories("Workgroup size (work-items)", columns),
              heatmap_categories("Workgroups", rows), "Bandwidth (GB/s)",
              top.value > 0 ? top.value : series.peak().value};
  for (const Measured& point : points)
    map.cells.push_back({columns[*point.launch.group_size], rows[*point.launch.groups], point.bandwidth.value,
                         point_detail("", point), is_not_memory(point.flags) || !point.is_proven(),
                         series.found.has_knee() && point.is_proven() &&
                             reaches(point, series.found.full_rate() * series.found.threshold.value)});
  return map;
}

Chart groups_chart(const std::map<GroupSize, Style>& styles, Scale scale, const Series& one) {
  constexpr LaunchCount groups = LaunchCount::workgroups;
  Chart chart{count_axis(groups), bandwidth_axis(scale), curves_by_size(one, groups, styles), pin_rules(one)};
  if (one.found.knee.fewest_groups && one.found.has_knee())
    chart.marks.push_back(knee_mark(one, groups));
  if (one.found.has_shape && one.is_from_memory() && !one.found.cliffs.empty()) {
    const auto& [before, after, loss] = one.found.cliffs.front();
    chart.marks.push_back({abscissa_of(after, groups), after.bandwidth.value,
                           fmt::format("cliff: −{} at\n{}", percent_text(loss), launch_text(after.launch))});
  }
  return chart;
}

Chart threads_chart(const std::map<GroupSize, Style>& styles, Scale scale, const Series& one) {
  Chart chart{count_axis(LaunchCount::work_items), bandwidth_axis(scale), {}, pin_rules(one)};
  if (has_curves_by_size(one) || has_flag(one, Flag::unproven))
    chart.curves = curves_by_size(one, LaunchCount::work_items, styles);
  const bool lone_points =
      std::ranges::any_of(chart.curves, [](const Curve& curve) { return curve.samples.size() == 1; });
  if (chart.curves.empty() || lone_points) {
    // Beside the colours of group sizes it needs a name, and a colour that is none of theirs.
    Curve best = lone_points      ? Curve{"the best", {}, {faint_ink, Marker::none}}
                 : styles.empty() ? Curve{"", {}, category_style(0)}
                                  : Curve{"any", {}, category_style(1)};
    for (const Measured& point : best_by_work_items(one.points))
      best.samples.push_back(bandwidth_sample(point.launch.work_items.real(), point, ""));
    chart.curves.insert(chart.curves.begin(), best);
  }
  if (one.found.has_knee())
    chart.marks.push_back(knee_mark(one, LaunchCount::work_items));
  return chart;
}

}  // namespace

Figure groups_view(SeriesSpan series, Scale scale) {
  Figure figure = figure_by_series("Bandwidth by workgroup count", series,
                                   std::bind_front(groups_chart, group_size_styles(series), scale));
  figure.legend_title = "Workgroup size";
  figure.note = "Rings mark the fewest groups that reach the threshold, and the worst cliff. K is 1024.";
  return figure;
}

Figure threads_view(SeriesSpan series, Scale scale) {
  Figure figure = figure_by_series("Bandwidth by total threads", series,
                                   std::bind_front(threads_chart, group_size_styles(series), scale));
  figure.legend_title = "Workgroup size";
  figure.note = "The ring marks the knee: the fewest work-items that reach the threshold. K is 1024.";
  return figure;
}

Figure heatmap_view(SeriesSpan series, Scale /*of colours*/) {
  Gbps top;
  for (const Series& one : series)
    for (const Measured& point : one.points)
      top = is_not_memory(point.flags) ? top : std::max(top, point.bandwidth);
  const bool own_scales = are_far_apart(series);
  Figure figure = figure_by_series("Bandwidth by workgroup count and size", series,
                                   std::bind_front(series_heatmap, own_scales ? Gbps{} : top));
  figure.note = fmt::format(
      "A dot marks a launch that reaches {} of its panel's peak. Blank cells have no measurement. K is "
      "1024.{}",
      percent_text(series.front().found.threshold),
      own_scales ? " Each panel has its own scale of colours." : "");
  if (std::ranges::any_of(series, [](const Series& one) { return heatmap_points(one).is_thinned; }))
    figure.note += " Counts that were tried with only a few sizes are left out, except the peak's.";
  return figure;
}

}  // namespace clsweep
