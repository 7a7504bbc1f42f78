// Bandwidth against the stride or the offset of what is read.

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "analysis/findings/patterns.hpp"
#include "base/errors.hpp"
#include "views/figures/sweep_views.hpp"

namespace clsweep {
namespace {

// The variants at each stride or offset.
using StepsAlong = std::map<std::uint64_t, SeriesList>;
using StepsByCurve = std::map<std::pair<DeviceKey, std::optional<Bytes>>, StepsAlong>;

// By the work without that axis. Only curves of several steps.
std::map<WorkKey, StepsByCurve> steps_along(SweepView view, SeriesSpan series) {
  std::map<WorkKey, StepsByCurve> panels;
  for (const Series& one : series) {
    // An offset costs one variant much and another nothing, so the best alone would hide it.
    WorkKey job = view == SweepView::offset && one.kind == SeriesKind::sweep ? without_array(one.work)
                                                                             : job_of(one.work);
    job.layout = "";
    job.method = call_method(job);
    const std::uint64_t step = view == SweepView::stride ? std::exchange(job.stride, Stride{1}).value
                                                         : std::exchange(job.offset, Elements{0}).value;
    panels[job][{one.source, one.work.array}][step].push_back(&one);
  }
  for (auto& [job, curves] : panels)
    std::erase_if(curves, [](const auto& curve) { return curve.second.size() < 2; });
  std::erase_if(panels, [](const auto& panel) { return panel.second.empty(); });
  return panels;
}

void mark_block(Chart& chart, const StepsAlong& steps, SeriesSpan of_device) {
  const auto block = patterns_of(of_device).block;
  if (!block)
    return;
  for (const auto& [stride, variants] : steps)
    if (std::ranges::count(variants, block->from) > 0)
      chart.marks.push_back({static_cast<double>(stride), block->from->peak().value,
                             fmt::format("{} bytes", block->size.value), chart.curves.back().style.colour});
}

}  // namespace

bool has_steps_along(SweepView view, SeriesSpan series) {
  return !steps_along(view, series).empty();
}

Figure pattern_view(SweepView view, SeriesSpan series, std::optional<Scale> bandwidth_scale) {
  const bool by_stride = view == SweepView::stride;
  const auto panels = steps_along(view, series);
  if (panels.empty())
    throw InputError(fmt::format("--kind {0} needs a kernel with several {0}s; sweep with --{0} {1}",
                                 name(view), by_stride ? "1..64x2" : "0..32"));
  const Labels labels{series};
  Chart empty{by_stride ? Axis{"Stride (elements)", Scale::log2, Notation::count} : Axis{"Offset (elements)"},
              bandwidth_axis(bandwidth_scale.value_or(by_stride || are_far_apart(series) ? Scale::log10
                                                                                         : Scale::linear))};
  empty.y.label = "Bandwidth used (GB/s)";
  Figure figure{
      .title = by_stride ? "What a stride costs" : "What an offset costs",
      .note = fmt::format("Each point is the best {}launch, and counts only the bytes that the kernel uses.",
                          by_stride ? "variant and " : "")};
  std::map<std::string, std::size_t> numbers;
  bool any_doubtful = false;
  bool any_block = false;
  for (const auto& [job, curves] : panels) {
    Chart chart = empty;
    for (const auto& [key, steps] : curves) {
      const auto& [device, array] = key;
      const std::string label = labels.device(device) + (array ? ", " + describe(*array) + " arrays" : "");
      Curve& curve = chart.curves.emplace_back(
          Curve{label, {}, category_style(numbers.try_emplace(label, numbers.size()).first->second)});
      for (const auto& [step, variants] : steps) {
        const Pick best = fastest_of(variants).value();
        curve.samples.push_back(
            bandwidth_sample(static_cast<double>(step), best.point, labels.work(best.series->work)));
        any_doubtful |= curve.samples.back().doubtful;
      }
      if (by_stride)
        mark_block(chart, steps, series_of(series, device));
    }
    any_block |= !chart.marks.empty();
    figure.panels.push_back({job.width ? work_text(job) : job_title(job), "", chart});
  }
  if (any_block)
    figure.note += " A ring marks where the cost stops growing, with the block that the memory fetches.";
  if (any_doubtful)
    figure.note += " Hollow points are not memory bandwidth: they may come from a cache.";
  arrange_overlay(figure);
  return figure;
}

}  // namespace clsweep
