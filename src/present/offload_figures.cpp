#include "present/offload_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analyze/offload_model.hpp"
#include "analyze/offload_verdict.hpp"
#include "core/text.hpp"
#include "present/offload_tables.hpp"

namespace clsweep::present {
namespace {

using offload::Cause;
using offload::Repeats;

// Shares and not times: one way of working may take a thousand times as long as another.
Bar offload_bar(const offload::Verdict& verdict) {
  const Seconds whole = offload::total(verdict.predicted);
  const auto causes = offload::by_cause(verdict.predicted);
  Bar bar{.label = std::string{title_of(verdict.way)}, .total = describe(whole)};
  for (const Cause cause : values_of<Cause>())
    if (causes[cause] > Seconds{0})
      bar.segments.push_back({static_cast<std::size_t>(cause), causes[cause] / whole,
                              fmt::format("{}: {}", title_of(cause), describe(causes[cause]))});
  return bar;
}

// A job at one place on a chart's horizontal axis.
struct OffloadPlace {
  double x;
  const offload::SizeCosts* costs;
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
Chart offload_chart(const offload::Study& study, const std::vector<OffloadPlace>& places, const char* x_label,
                    double job_x) {
  Chart chart{.x = {.label = x_label, .scale = Scale::log10},
              .y = {.label = "Time of the job", .scale = Scale::log10, .notation = Notation::seconds},
              .rules = {{Direction::vertical, job_x, "this job"}}};
  const auto add_curve = [&](std::string_view title, Style style, const auto& time_at) {
    Curve& curve = chart.curves.emplace_back(Curve{.name = std::string{title}, .style = style});
    for (const OffloadPlace& place : places) {
      const Seconds time = time_at(place);
      curve.samples.push_back(
          {.x = place.x,
           .y = time.count(),
           .detail = fmt::format("{}, {}, {}: {}", title, size_text(study.job.workload, place.costs->shape),
                                 calls_text(place.repeats), describe(time))});
    }
  };
  add_curve("All cores of the host", {ink, Marker::none, Line::dashed},
            [](const OffloadPlace& place) { return place.costs->all_cores * place.repeats.real(); });
  for (const offload::Way way : values_of<offload::Way>())
    add_curve(title_of(way), category_style(static_cast<std::size_t>(way)), [&](const OffloadPlace& place) {
      return offload::total(predict(study.startup, *place.costs, way, place.repeats));
    });
  return chart;
}

void mark_break_even(Chart& chart, double x, const std::string& label) {
  chart.marks.push_back({x, height_on_curve(chart.curves.front(), x), label});
}

Panel break_even_by_size(const offload::Study& study, const offload::Conclusion& conclusion) {
  std::vector<OffloadPlace> places;
  places.reserve(study.sizes.size());
  for (const offload::SizeCosts& costs : study.sizes)
    places.push_back({costs.shape.elements().real(), &costs, study.job.repeats});
  Chart chart = offload_chart(study, places, "Elements", study.job.shape.elements().real());
  for (const offload::Verdict& verdict : conclusion.verdicts.values)
    if (const auto& size = verdict.break_even_size; size && size->basis == offload::Basis::interpolated)
      mark_break_even(chart, size->elements.real(), break_even_text(size));
  return {fmt::format("{} by size, {}", name(study.job.workload), calls_text(study.job.repeats)),
          study.source.device, chart};
}

Panel break_even_by_calls(const offload::Study& study, const offload::Conclusion& conclusion) {
  Repeats most = std::max(study.job.repeats, Repeats{1000});
  for (const offload::Verdict& verdict : conclusion.verdicts.values)
    most = std::max(most, verdict.break_even_repeats.value_or(most));
  std::vector<OffloadPlace> places;
  for (Repeats repeats{1}; repeats <= most * 8; repeats = repeats * 4)
    places.push_back({repeats.real(), &conclusion.costs, repeats});
  Chart chart = offload_chart(study, places, "Calls", study.job.repeats.real());
  for (const offload::Verdict& verdict : conclusion.verdicts.values)
    if (verdict.break_even_repeats > Repeats{1})
      mark_break_even(chart, verdict.break_even_repeats->real(), break_even_text(verdict.break_even_repeats));
  return {fmt::format("{} by calls, {}", name(study.job.workload),
                      size_text(study.job.workload, study.job.shape)),
          study.source.device, chart};
}

}  // namespace

Figure offload_time_figure(std::span<const offload::Finding> findings) {
  Figure figure{
      .title = "Where the device's time goes",
      .note = "Predicted from parts that were timed separately. Transfers are from pageable memory."};
  for (const auto& [study, conclusion] : findings) {
    if (!conclusion)
      continue;
    Bars bars{.value = {.label = "Share of the time", .notation = Notation::percent, .max = 1}};
    for (const Cause cause : values_of<Cause>())
      bars.parts.emplace_back(title_of(cause));
    for (const offload::Verdict& verdict : conclusion->verdicts.values)
      bars.bars.push_back(offload_bar(verdict));
    figure.panels.push_back(
        {job_text(study.job),
         fmt::format("Host's cores: {}. Device: {}", describe(conclusion->all_cores), study.source.device),
         bars});
  }
  return figure;
}

Figure offload_break_even_figure(std::span<const offload::Finding> findings) {
  Figure figure{.title = "Break-even against all cores of the host",
                .note =
                    "The device wins where its curve is below the dashed one; rings mark the break-even. "
                    "Times are predicted from parts that were timed at each size."};
  for (const auto& [study, conclusion] : findings) {
    if (!conclusion)
      continue;
    figure.panels.push_back(break_even_by_size(study, *conclusion));
    figure.panels.push_back(break_even_by_calls(study, *conclusion));
  }
  return figure;
}

}  // namespace clsweep::present
