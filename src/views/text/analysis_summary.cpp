#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "views/text/standings.hpp"

namespace clsweep {
namespace {

// A table of sizes wider than this would not fit the page.
constexpr std::size_t most_size_columns = 8;

std::string count_and_per_unit(std::uint64_t count, std::optional<ComputeUnits> units) {
  const std::string each = per_unit_text(static_cast<double>(count), units);
  return each.empty() ? with_commas(count) : fmt::format("{} ({})", with_commas(count), each);
}

std::string shape_text(const Saturation& found) {
  const Measured& knee = found.knee.fewest_work_items;
  std::string text = fmt::format("{} give {} GB/s", counted(knee.launch.work_items.value, "work-item"),
                                 gbps_text(knee.bandwidth));
  if (const auto& below = found.knee.below)
    text += fmt::format("; the next fewer, {}, give {}.", with_commas(below->launch.work_items.value),
                        gbps_text(below->bandwidth));
  else
    text += "; fewer were not measured, and may do.";
  if (const auto& agreement = found.agreement)
    text += fmt::format(
        " Below that, {}: launches of equal work-items are typically {} apart, at worst {}.",
        agreement->size_matters() ? "the group size matters" : "the group size mostly does not matter",
        percent_text(agreement->median_spread), percent_text(agreement->worst_spread));
  if (const auto& law = found.little)
    text += fmt::format(" The initial slope implies a latency of {}, and {} in flight at the peak.",
                        describe(law->latency), describe(law->in_flight));
  const auto cliffs = texts_of(found.cliffs, [](const Cliff& cliff) {
    return fmt::format("{} at {}", percent_text(cliff.loss), launch_text(cliff.after.launch));
  });
  return cliffs.size() > 1 ? fmt::format("{} Cliffs: {}.", text, listed(cliffs)) : text;
}

std::string_view target_caveat(const Series& series, const Need& need) {
  if (need.fewest_work_items.flags.has(Flag::cached))
    return "from a cache";
  if (!series.found.noise.is_slight())
    return "as measured; the figures scatter";
  return !series.varies_only_shape() && need.is_upper_bound(LaunchCount::work_items) ? "fewer were not tried"
                                                                                     : "";
}

Table target_table(SeriesSpan series, Gbps target) {
  const Labels labels{series};
  Table table{
      .headings = {{"series", Align::left}, {"fewest work-items"}, {"fewest workgroups"}, {"", Align::left}}};
  for (const auto& [job, devices] : by_work(list_of(series), kernel_and_type))
    for (const Series* one : devices)
      if (const auto need = need_for(one->points, target))
        table.rows.push_back(
            {labels.series(*one),
             count_and_per_unit(need->fewest_work_items.launch.work_items.value, one->compute_units),
             need->fewest_groups ? launch_text(need->fewest_groups->launch) : "",
             target_caveat(*one, *need)});
      else
        table.rows.push_back({labels.series(*one), "", "", "not reached: peak " + gbps_text(one->peak())});
  return table;
}

}  // namespace

Table sizes_table(const DeviceSummary& summary) {
  std::map<GroupSize, std::size_t> column_of;
  for (const Series& series : summary.sweeps)
    for (const GroupSize size : group_sizes_of(series.points))
      column_of[size] = 0;
  Table table{.headings = {{"series", Align::left}}};
  if (column_of.size() < 2 || column_of.size() > most_size_columns)
    return table;
  for (auto& [size, column] : column_of) {
    column = table.headings.size();
    table.headings.push_back({fmt::format("groups\nof {}", size.value)});
  }
  for (const Series& series : summary.sweeps) {
    const Saturation& found = series.found;
    if (!found.is_clear())
      continue;
    auto& row = table.rows.emplace_back(table.headings.size());
    row.front() = summary.labels.work(series.work);
    for (const SizeKnee& size : found.sizes) {
      const auto groups = size.knee ? size.knee->launch.groups : std::nullopt;
      TableCell& cell = row[column_of[size.size]];
      if (!groups)
        cell = fmt::format("({})", percent_text(Share{size.peak / series.peak()}));
      else
        cell = size.is_upper_bound ? TableCell{CountRange{.to = groups->value}} : *groups;
    }
  }
  return table;
}

std::vector<std::string> shape_sentences(const DeviceSummary& summary) {
  std::vector<std::string> sentences;
  for (const Series& series : summary.sweeps)
    if (const Saturation& found = series.found; found.is_clear())
      sentences.push_back(fmt::format("{}: {}", summary.labels.work(series.work), shape_text(found)));
  return sentences;
}

std::string analysis_text(const Findings& findings, std::optional<Gbps> target) {
  const std::vector<DeviceSummary> summaries = summarize(findings);
  std::vector<std::string> parts{summaries.size() > 1 ? standings_text(findings, summaries) : ""};
  if (summaries.size() == 1) {
    const DeviceSummary& summary = summaries.front();
    const std::string title = fmt::format(
        "Fewest workgroups for {} of each variant's peak; in brackets, the best of a size that falls short",
        percent_text(findings.threshold));
    parts = {summary_text(summary), titled_table(title, sizes_table(summary)),
             bullets_text(shape_sentences(summary))};
  }
  const std::vector<Series> shown = copies_of(of_kind(findings.series, SeriesKind::sweep));
  const bool units_known =
      std::ranges::any_of(shown, [](const Series& one) { return one.compute_units.has_value(); });
  const std::string_view brackets = units_known ? "; in brackets, per compute unit" : "";
  if (target)
    parts.push_back(titled_table(fmt::format("To reach {} GB/s{}", target->value, brackets),
                                 target_table(shown, *target)));
  return paragraphs_text(parts);
}

}  // namespace clsweep
