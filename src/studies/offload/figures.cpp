#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"
#include "studies/offload/model.hpp"
#include "studies/offload/study.hpp"

namespace clsweep::offload {
namespace {

// Shares and not times: one way of working may take a thousand times as long as another.
Bar offload_bar(const Verdict& verdict) {
  const Seconds whole = total(verdict.predicted);
  const auto causes = by_cause(verdict.predicted);
  Bar bar{.label = std::string{title_of(verdict.way)}, .total = describe(whole)};
  for (const Cause cause : values_of<Cause>())
    if (causes[cause] > Seconds{0})
      bar.segments.push_back({static_cast<std::size_t>(cause), causes[cause] / whole,
                              fmt::format("{}: {}", title_of(cause), describe(causes[cause]))});
  return bar;
}

// A job at one place on a chart's horizontal axis.
struct Place {
  double x;
  const SizeCosts* costs;
  Repeats repeats;
};

// Where the curve's straight segments on logarithmic axes pass x.
double height_on_curve(const Curve& curve, double x) {
  const auto after = std::ranges::lower_bound(curve.samples, x, {}, &Sample::x);
  if (after == curve.samples.begin() || after == curve.samples.end())
    return after == curve.samples.end() ? curve.samples.back().y : after->y;
  const Sample& before = after[-1];
  return before.y * std::pow(after->y / before.y, std::log(x / before.x) / std::log(after->x / before.x));
}

// All cores come first.
Chart offload_chart(const Survey& survey, const std::vector<Place>& places, const char* x_label,
                    double job_x) {
  Chart chart{.x = {.label = x_label, .scale = Scale::log10},
              .y = {.label = "Time of the job", .scale = Scale::log10, .notation = Notation::seconds},
              .rules = {{Orientation::vertical, job_x, "this job"}}};
  const auto add_curve = [&](std::string_view title, Style style, const auto& time_at) {
    Curve& curve = chart.curves.emplace_back(Curve{.name = std::string{title}, .style = style});
    for (const Place& place : places) {
      const Seconds time = time_at(place);
      curve.samples.push_back(
          {.x = place.x,
           .y = time.count(),
           .detail = fmt::format("{}, {}, {}: {}", title, size_text(survey.job.workload, place.costs->dims),
                                 calls_text(place.repeats), describe(time))});
    }
  };
  add_curve("All cores of the host", {ink, Marker::none, Line::dashed},
            [](const Place& place) { return place.costs->all_cores * place.repeats.real(); });
  for (const Way way : values_of<Way>())
    add_curve(title_of(way), category_style(static_cast<std::size_t>(way)), [&](const Place& place) {
      return total(predict(survey.startup, *place.costs, way, place.repeats));
    });
  return chart;
}

void mark_break_even(Chart& chart, double x, const std::string& label) {
  chart.marks.push_back({x, height_on_curve(chart.curves.front(), x), label});
}

Panel break_even_by_size(const Survey& survey, const Conclusion& conclusion) {
  std::vector<Place> places;
  places.reserve(survey.sizes.size());
  for (const SizeCosts& costs : survey.sizes)
    places.push_back({costs.dims.elements().real(), &costs, survey.job.repeats});
  Chart chart = offload_chart(survey, places, "Elements", survey.job.dims.elements().real());
  for (const Verdict& verdict : conclusion.verdicts.values)
    if (const auto& size = verdict.break_even_size; size && size->basis == Basis::interpolated)
      mark_break_even(chart, size->elements.real(), break_even_text(size));
  return {fmt::format("{} by size, {}", name(survey.job.workload), calls_text(survey.job.repeats)),
          survey.stamp.source().device, chart};
}

Panel break_even_by_calls(const Survey& survey, const Conclusion& conclusion) {
  Repeats most = std::max(survey.job.repeats, Repeats{1000});
  for (const Verdict& verdict : conclusion.verdicts.values)
    most = std::max(most, verdict.break_even_repeats.value_or(most));
  std::vector<Place> places;
  for (Repeats repeats{1}; repeats <= most * 8; repeats = repeats * 4)
    places.push_back({repeats.real(), &conclusion.costs, repeats});
  Chart chart = offload_chart(survey, places, "Calls", survey.job.repeats.real());
  for (const Verdict& verdict : conclusion.verdicts.values)
    if (verdict.break_even_repeats > Repeats{1})
      mark_break_even(chart, verdict.break_even_repeats->real(), break_even_text(verdict.break_even_repeats));
  return {fmt::format("{} by calls, {}", name(survey.job.workload),
                      size_text(survey.job.workload, survey.job.dims)),
          survey.stamp.source().device, chart};
}

}  // namespace

Figure time_figure(std::span<const Finding> findings) {
  Figure figure{
      .title = "Where the device's time goes",
      .note = "Predicted from parts that were timed separately. Transfers are from pageable memory."};
  for (const auto& [survey, conclusion] : findings) {
    if (!conclusion)
      continue;
    Bars bars{.value = {.label = "Share of the time", .notation = Notation::percent, .max = 1}};
    for (const Cause cause : values_of<Cause>())
      bars.parts.emplace_back(title_of(cause));
    for (const Verdict& verdict : conclusion->verdicts.values)
      bars.bars.push_back(offload_bar(verdict));
    figure.panels.push_back({job_text(survey.job),
                             fmt::format("Host's cores: {}. Device: {}", describe(conclusion->all_cores),
                                         survey.stamp.source().device),
                             bars});
  }
  return figure;
}

Figure break_even_figure(std::span<const Finding> findings) {
  Figure figure{.title = "Break-even against all cores of the host",
                .note =
                    "The device wins where its curve is below the dashed one; rings mark the break-even. "
                    "Times are predicted from parts that were timed at each size."};
  for (const auto& [survey, conclusion] : findings) {
    if (!conclusion)
      continue;
    figure.panels.push_back(break_even_by_size(survey, *conclusion));
    figure.panels.push_back(break_even_by_calls(survey, *conclusion));
  }
  return figure;
}

}  // namespace clsweep::offload
