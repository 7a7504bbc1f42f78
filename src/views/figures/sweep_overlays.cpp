// The views that draw several series in one panel.

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "point/axes.hpp"
#include "render/table.hpp"
#include "views/figures/sweep_views.hpp"

namespace clsweep {
namespace {

// Styles go to labels in the order in which they are first asked for.
Style style_for(const std::string& label, std::map<std::string, std::size_t>& numbers) {
  return category_style(numbers.try_emplace(label, numbers.size()).first->second);
}

// The panel of this title and subtitle, which is added if the figure has none yet.
Chart& chart_titled(Figure& figure, const std::string& title, const std::string& subtitle,
                    const Chart& empty) {
  const auto found = std::ranges::find_if(
      figure.panels, [&](const Panel& panel) { return panel.title == title && panel.subtitle == subtitle; });
  if (found != figure.panels.end())
    return std::get<Chart>(found->content);
  figure.panels.push_back({title, subtitle, empty});
  return std::get<Chart>(figure.panels.back().content);
}

void shade_cached_sizes(Chart& chart) {
  double largest = 0;
  for (const Curve& curve : chart.curves)
    for (const Sample& sample : curve.samples)
      largest = sample.doubtful ? std::max(largest, sample.x) : largest;
  if (largest > 0)
    chart.rules.push_back({Orientation::vertical, largest * 1.15, "hollow points:\nnot from memory", true});
}

void add_winner_marks(Chart& chart, const Series& series, const SeriesList& rivals) {
  const auto mark = [&](const Measured& point, std::string_view title, const std::string& count) {
    chart.marks.push_back({point.launch.work_items.real(), point.bandwidth.value,
                           fmt::format("{}:\n{} GB/s\n{}", title, gbps_text(point.bandwidth), count)});
  };
  for (const Measured& point : series.points) {
    const bool is_fastest = point.flags.has(Flag::fastest);
    if (is_winner(point.flags))
      mark(point,
           !is_fastest                      ? "fewest groups"
           : point.flags.has(Flag::leanest) ? "fastest, fewest groups"
                                            : "fastest",
           point.launch.groups ? counted(point.launch.groups->value, "group") : launch_text(point.launch));
    if (!is_fastest)
      continue;
    const auto fewest = fewest_work_items(rivals, point.bandwidth * series.found.threshold.value);
    if (fewest && !is_winner(fewest->point.flags))
      mark(fewest->point, "fewest threads", launch_text(fewest->point.launch));
  }
}

}  // namespace

Curve envelope_curve(const Series& series, LaunchCount abscissa, const std::string& label,
                     const Style& style) {
  Curve curve{label, {}, style};
  if (!series.is_from_memory())
    curve.name += " (not memory bandwidth)";
  for (const Measured& point : envelope_of(series, abscissa))
    curve.samples.push_back(bandwidth_sample(abscissa_of(point, abscissa), point, label));
  return curve;
}

void add_envelope(Chart& chart, const Series& series, const std::string& label, const Style& style,
                  LaunchCount abscissa, Ordinate ordinate, std::string_view suffix) {
  const double unit = ordinate == Ordinate::share_of_peak ? series.found.full_rate().value : 1;
  for (Sample& sample : chart.curves.emplace_back(envelope_curve(series, abscissa, label, style)).samples) {
    sample.y /= unit;
    if (sample.band)
      sample.band = Range{sample.band->low / unit, sample.band->high / unit};
    if (ordinate == Ordinate::share_of_peak)
      sample.detail = fmt::format("{} of peak, {}", percent_text(Share{sample.y}), sample.detail);
  }
  if (const auto knee = series.found.knee.along(abscissa); series.found.has_knee())
    chart.marks.push_back({abscissa_of(knee.value(), abscissa), knee->bandwidth.value / unit,
                           with_commas(count_of(*knee, abscissa)).append(suffix), style.colour});
}

void arrange_overlay(Figure& figure) {
  const std::size_t panels = figure.panels.size();
  figure.shared = SharedAxes::both;
  figure.width = panels == 1 ? PanelWidth::page : PanelWidth::column;
  figure.columns = panels == 3 || panels > 4 ? 3 : 2;
}

Figure saturation_view(SeriesSpan series, Scale /*of shares*/) {
  const Labels labels{series};
  const bool by_kernel = series.size() > 6;
  Chart empty{count_axis(LaunchCount::work_items), share_axis()};
  empty.rules = {threshold_rule(series.front().found.threshold)};
  Figure figure{.title = "How few threads saturate the memory",
                .note =
                    "Each curve is the best launch at each count, cliffs aside, as a share of its own peak. "
                    "Rings mark the knees. K is 1024."};
  std::map<std::string, std::size_t> numbers;
  for (const Series& one : series) {
    const std::string work = by_kernel ? labels.variant(one.work) : labels.work(one.work);
    const Style style = style_for(work, numbers);
    const std::string device = labels.device(one.source);
    Chart& chart = by_kernel ? chart_titled(figure, kernel_text(one.work), device, empty)
                             : chart_titled(figure, device, "", empty);
    add_envelope(chart, one, work, style, LaunchCount::work_items, Ordinate::share_of_peak,
                 fmt::format("{}{}", knee_suffix(one, LaunchCount::work_items),
                             one.found.verdict == Verdict::still_rising ? "\nstill rising" : ""));
  }
  arrange_overlay(figure);
  return figure;
}

Figure size_view(SeriesSpan series, Scale bandwidth_scale) {
  const Labels labels = Labels::without_sizes(series);
  Figure figure{.title = "Bandwidth by array size", .note = "Each point is the best launch at its size."};
  std::map<std::string, std::size_t> numbers;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const Series& one = series[i];
    const Axis sizes{"Size of each array", Scale::log2, Notation::bytes};
    Chart& chart = chart_titled(figure, labels.device(one.source), "",
                                {sizes, bandwidth_axis(bandwidth_scale), {}, pin_rules(one)});
    // The series of one work are neighbours, by ascending size.
    const std::string label = labels.work(one.work);
    if (chart.curves.empty() || without_array(one.work) != without_array(series[i - 1].work))
      chart.curves.push_back({label, {}, style_for(label, numbers)});
    const Bytes array = one.work.array.value_or(Bytes{});
    chart.curves.back().samples.push_back(
        bandwidth_sample(array.real(), one.found.peak, fmt::format("{}, {} arrays", label, describe(array))));
  }
  for (Panel& panel : figure.panels)
    shade_cached_sizes(std::get<Chart>(panel.content));
  arrange_overlay(figure);
  return figure;
}

Figure search_view(SeriesSpan series, Scale bandwidth_scale) {
  const Labels labels{series};
  Figure figure{.title = "Every launch that the search tried",
                .legend_title = "Elements a load",
                .note = "Each point is one variant in one launch shape. K is 1024."};
  std::map<std::optional<Width>, std::size_t> width_number;
  for (const Series& one : series)
    width_number.emplace(one.work.width, 0);
  Chart empty{count_axis(LaunchCount::work_items), bandwidth_axis(bandwidth_scale), {}, {}, {}};
  for (auto& [width, number] : width_number) {
    number = empty.curves.size();
    empty.curves.push_back(
        {width ? std::to_string(width->value) : "", {}, ordered_style(number, width_number.size())});
    empty.curves.back().style.line = Line::none;
  }
  for (const Series& one : series) {
    Chart& chart =
        chart_titled(figure, labels.device(one.source), work_text(kernel_and_type(one.work)), empty);
    chart.rules = pin_rules(one);
    const std::string variant = labels.variant(one.work);
    for (const Measured& point : one.points)
      chart.curves[width_number[one.work.width]].samples.push_back(
          bandwidth_sample(point.launch.work_items.real(), point, variant));
    const WorkKey job = job_at_its_size(one.work);
    if (has_flag(one, Flag::fastest) || has_flag(one, Flag::leanest))
      add_winner_marks(chart, one, by_work(list_of(series_of(series, one.source)), job_at_its_size)[job]);
  }
  arrange_overlay(figure);
  return figure;
}

Figure finish_view(SeriesSpan series, Scale /*of bandwidth*/) {
  std::map<std::pair<DeviceKey, WorkKey>, SeriesList> by_finish;
  for (const Series& one : series) {
    WorkKey work = job_at_its_size(one.work);
    work.finish = one.work.finish;
    by_finish[{one.source, work}].push_back(&one);
  }

  const Labels labels{series};
  Figure figure{.title = "Time of a call by length",
                .legend_title = "Finish",
                .note =
                    "Each point is the best variant and launch of its finish, on fresh data, by the host's "
                    "clock. K is 1024."};
  bool doubtful = false;
  for (const auto& [key, rivals] : by_finish) {
    const Pick pick = fastest_of(rivals).value();
    const WorkKey& work = key.second;
    Chart& chart = chart_titled(
        figure, labels.device(key.first),
        fmt::format("{} {}, {}", kernel_text(work), work.type,
                    work.method == name(Method::queued) ? "calls in a row" : "result waited for"),
        {{"Elements", Scale::log2, Notation::count}, {"Time of a call", Scale::log10, Notation::seconds}});
    if (chart.curves.empty() || chart.curves.back().name != work.finish)
      chart.curves.push_back(
          {work.finish,
           {},
           category_style(static_cast<std::size_t>(from_name<Finish>(work.finish).value_or(Finish::none)))});
    const Seconds time = pick.call_time().value();
    chart.curves.back().samples.push_back(
        {elements_in(*work.array, from_word<ElementType>(work.type)).real(), time.count(), std::nullopt,
         describe(time) + ", " + point_detail(labels.work(pick.series->work), pick.point),
         is_not_memory(pick.point.flags)});
    doubtful |= is_not_memory(pick.point.flags);
  }
  if (doubtful)
    figure.note += " Hollow points are not memory bandwidth: they may come from a cache.";
  arrange_overlay(figure);
  return figure;
}

std::string terminal_curves(SeriesSpan series, std::size_t columns, Ink colouring) {
  constexpr std::size_t most_curves = 6;
  const Labels labels{series};
  Chart chart{
      count_axis(LaunchCount::work_items), bandwidth_axis(Scale::linear), {}, pin_rules(series.front()), {}};
  bool doubtful = false;
  std::vector<std::string> noisy;
  for (const Series& one : series.first(std::min(series.size(), most_curves))) {
    const Saturation& saturation = one.found;
    if (!saturation.noise.is_slight()) {
      noisy.push_back(labels.work(one.work));
      continue;
    }
    chart.curves.push_back(envelope_curve(one, LaunchCount::work_items, labels.work(one.work), {}));
    doubtful = doubtful || std::ranges::any_of(chart.curves.back().samples, &Sample::doubtful);
    if (const Measured& knee = saturation.knee.fewest_work_items; saturation.has_knee())
      chart.marks.push_back({knee.launch.work_items.real(), knee.bandwidth.value, ""});
  }
  std::string text = chart.curves.empty() ? "" : terminal_chart(chart, columns, colouring);
  if (!chart.marks.empty())
    text += fmt::format("  @ first to reach {} of its peak\n", percent_text(series.front().found.threshold));
  if (doubtful)
    text += "  ? not memory bandwidth\n";
  if (!noisy.empty())
    text += wrapped(fmt::format("Too noisy to draw in characters: {}. See the report.", listed(noisy)));
  if (series.size() > most_curves)
    text += fmt::format("  and {} more in the report\n", series.size() - most_curves);
  return text;
}

}  // namespace clsweep
