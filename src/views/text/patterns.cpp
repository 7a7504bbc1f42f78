#include "views/text/patterns.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "analysis/findings/patterns.hpp"
#include "point/axes.hpp"
#include "views/text/headline.hpp"

namespace clsweep {
namespace {

TitledRow cost_row(const std::string& device, const PatternCost& cost, bool sizes_vary) {
  const Headline& headline = cost.headline;
  const Pick& peak = headline.fastest;
  const bool has_curve = peak.series->found.has_shape || peak.series->kind == SeriesKind::search ||
                         peak.series->found.is_only_a_rise();
  const bool is_noisy = peak.point.flags.has(Flag::noisy) || !noise_at(peak).is_slight();
  WorkKey variant = peak.series->work;
  variant.stride = Stride{1};
  variant.offset = Elements{0};
  return {{"device", device, Align::left},
          {"pattern", job_title(headline.job), Align::left},
          {"GB/s", peak.point.bandwidth},
          {"against\nin order", cost.share_of_in_order()},
          {"fewest\nthreads", has_curve ? fewest_cell(headline.best.work_items) : TableCell{}},
          {"fastest as", Labels{{}, {}}.variant(variant), Align::left},
          {"arrays", sizes_vary ? variant.array : std::nullopt},
          {"caution",
           is_not_memory(peak.point.flags)         ? "not memory bandwidth"
           : is_noisy                              ? "noisy"
           : has_curve && headline.may_go_higher() ? "may go higher"
                                                   : "",
           Align::left}};
}

}  // namespace

std::string pattern_text(const WorkKey& work) {
  return label_of(work, [](const SweepAxis& axis) { return axis.scope == KernelScope::readers; });
}

Table patterns_table(std::span<const DeviceSummary> devices) {
  std::set<std::optional<Bytes>> arrays;
  for (const DeviceSummary& summary : devices)
    arrays.merge(set_of(summary.device.series, [](const Series& one) { return one.work.array; }));
  std::multimap<WorkKey, TitledRow> rows;
  for (const DeviceSummary& summary : devices)
    for (const PatternCost& cost : patterns_of(summary.device.series).costs)
      rows.emplace(cost.headline.job,
                   cost_row(devices.size() > 1 ? summary.name : "", cost, arrays.size() > 1));
  Table table;
  for (const auto& [job, row] : rows)
    table.add(row);
  return table;
}

std::string patterns_caption(Share threshold) {
  return fmt::format(
      "What each access pattern costs. GB/s counts the bytes that are used, not those that are fetched. 'In "
      "order' is the same kernel with no stride or offset, or copy for gather and scatter. The fewest "
      "threads, of any variant, reach {} of the pattern's own figure; they are given where a whole curve was "
      "measured.",
      percent_text(threshold));
}

std::vector<std::string> pattern_sentences(std::span<const DeviceSummary> devices) {
  std::vector<std::string> sentences;
  std::set<std::string> missing;
  for (const DeviceSummary& summary : devices) {
    const Patterns patterns = patterns_of(summary.device.series);
    if (const auto& block = patterns.block)
      sentences.push_back(
          fmt::format("{} fetches blocks of {} bytes: the cost of a stride grows up to {} {}s, where each "
                      "element has a block "
                      "to itself, and doubling that adds little.",
                      devices.size() > 1 ? summary.name : "The memory", block->size.value,
                      block->from->work.stride.value, block->from->work.type));
    for (const PatternCost& cost : patterns.costs) {
      const WorkKey& job = cost.headline.job;
      if (!cost.in_order && is_indexed(job))
        missing.emplace("copy to --kernel");
      if (!cost.in_order && job.stride > Stride{1})
        missing.emplace("1 to --stride");
      if (!cost.in_order && job.offset > Elements{0})
        missing.emplace("0 to --offset");
    }
  }
  say(sentences, "For the cost against reading in order, on the same arrays, add {}.",
      {missing.begin(), missing.end()});
  return sentences;
}

}  // namespace clsweep
