#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "curves/contrast.hpp"
#include "curves/summary.hpp"

namespace clsweep {
namespace {

// A table of sizes wider than this would not fit the page.
constexpr std::size_t most_size_columns = 8;
// Launches that typically differ by no more than this are called equal.
constexpr Share close_agreement{0.10};

std::vector<const Series*> by_work_then_device(SeriesSpan series) {
  std::vector<const Series*> sorted;
  for (const Series& one : series)
    sorted.push_back(&one);
  std::ranges::stable_sort(sorted, {},
                           [](const Series* one) { return std::tie(one->work.kernel, one->work.type); });
  return sorted;
}

std::string count_and_per_unit(std::uint64_t count, std::optional<ComputeUnits> units) {
  const std::string each = per_unit_text(static_cast<double>(count), units);
  return each.empty() ? with_commas(count) : fmt::format("{} ({})", with_commas(count), each);
}

std::string contrast_text(const Contrast& contrast, const std::string& first, const std::string& second) {
  const auto who = [&](Leader leader) { return leader == Leader::first ? first : second; };
  const std::string_view unit =
      contrast.launch_count == LaunchCount::workgroups ? "workgroups" : "work-items";
  std::vector<std::string> leads;
  for (const Stretch& stretch : contrast.stretches) {
    if (stretch.leader == Leader::neither)
      continue;
    leads.push_back(stretch.from == stretch.to
                        ? fmt::format("{} is faster at {} ({:.2f}x)", who(stretch.leader),
                                      with_commas(stretch.from), stretch.most)
                        : fmt::format("{} is faster from {} to {} (up to {:.2f}x)", who(stretch.leader),
                                      with_commas(stretch.from), with_commas(stretch.to), stretch.most));
  }
  const auto crossings = texts_of(contrast.crossings, [](const Crossing& crossing) {
    return fmt::format("between {} and {}", with_commas(crossing.after), with_commas(crossing.before));
  });
  return fmt::format(
      "At equal {}{}, {}{}.", unit, contrast.interpolated ? " (interpolated)" : "",
      leads.empty() ? "neither leads by more than " + percent_text(contrast.level_within) : listed(leads),
      crossings.empty() ? "" : "; they cross " + listed(crossings));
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
    text += fmt::format(" Below that, {}: launches of equal work-items are typically {} apart, at worst {}.",
                        agreement->median_spread <= close_agreement ? "the group size mostly does not matter"
                                                                    : "the group size matters",
                        percent_text(agreement->median_spread), percent_text(agreement->worst_spread));
  if (const auto& law = found.little)
    text += fmt::format(" The initial slope implies a latency of {}, and {} in flight at the peak.",
                        describe(law->latency), describe(law->in_flight));
  const auto cliffs = texts_of(found.cliffs, [](const Cliff& cliff) {
    return fmt::format("{} at {}", percent_text(cliff.loss), launch_text(cliff.after.launch));
  });
  return cliffs.size() > 1 ? fmt::format("{} Cliffs: {}.", text, listed(cliffs)) : text;
}

std::string titled_table(std::string_view title, const Table& table) {
  return table.rows.empty() ? "" : fmt::format("\n{}\n{}", wrapped(title), table_text(table));
}

std::string bullets_text(const std::vector<std::string>& sentences) {
  std::string text = sentences.empty() ? "" : "\n";
  for (const std::string& sentence : sentences)
    text += wrapped(sentence, "- ");
  return text;
}

}  // namespace

Table sizes_table(SeriesSpan of_one_device) {
  const Labels labels{of_one_device};
  std::map<GroupSize, std::size_t> column_of;
  for (const Series& series : of_one_device)
    for (const GroupSize size : group_sizes_of(series.points))
      column_of[size] = 0;
  Table table{.headings = {{"series", Align::left}}};
  if (column_of.size() < 2 || column_of.size() > most_size_columns)
    return table;
  for (auto& [size, column] : column_of) {
    column = table.headings.size();
    table.headings.push_back({fmt::format("groups\nof {}", size.value)});
  }
  for (const Series& series : of_one_device) {
    const Saturation& found = series.found;
    if (!found.verdict || found.knee_range)
      continue;
    auto& row = table.rows.emplace_back(table.headings.size());
    row.front() = labels.work(series.work);
    for (const SizeKnee& size : found.sizes) {
      const auto groups = size.knee ? size.knee->launch.groups : std::nullopt;
      row[column_of[size.size]] =
          groups ? with_commas(groups->value)
                 : fmt::format("({})", percent_text(Share{size.peak / found.peak.bandwidth}));
    }
  }
  return table;
}

std::vector<std::string> shape_sentences(SeriesSpan of_one_device) {
  const Labels labels{of_one_device};
  std::vector<std::string> sentences;
  for (const Series& series : of_one_device)
    if (const Saturation& found = series.found; found.verdict && !found.knee_range)
      sentences.push_back(fmt::format("{}: {}", labels.work(series.work), shape_text(found)));
  return sentences;
}

Table needs_table(SeriesSpan series) {
  const Labels labels{series};
  Table table{.headings = {{"series", Align::left}, {"of peak"}, {"GB/s"}, {"work-items"}, {"workgroups"}}};
  for (const Series* one : by_work_then_device(series)) {
    if (one->found.knee_range) {
      table.rows.push_back({labels.series(*one), "", "", "too noisy", "too noisy"});
      continue;
    }
    for (const Share share : milestones) {
      const Gbps level = one->found.peak.bandwidth * share.value;
      const Need need = need_for(one->points, level).value();
      table.rows.push_back(
          {share == milestones.front() ? labels.series(*one) : "", percent_text(share), gbps_text(level),
           count_and_per_unit(need.fewest_work_items.launch.work_items.value, one->compute_units),
           need.fewest_groups
               ? count_and_per_unit(need.fewest_groups->launch.groups.value().value, one->compute_units)
               : ""});
    }
  }
  return table;
}

std::vector<std::string> pair_sentences(SeriesSpan series) {
  const Labels labels{series};
  std::vector<std::string> sentences;
  for (const DevicePair& pair : device_pairs(series)) {
    const std::string first = labels.device(pair.first->source);
    const std::string second = labels.device(pair.second->source);
    const std::string first_work = labels.work(pair.first->work);
    const std::string second_work = labels.work(pair.second->work);
    std::string text = fmt::format("{} on {} against {}{}.", first_work, first,
                                   second_work == first_work ? "" : second_work + " on ", second);
    for (const Contrast& contrast : pair.contrasts)
      text.append(" ").append(contrast_text(contrast, first, second));
    sentences.push_back(std::move(text));
  }
  return sentences;
}

Table target_table(SeriesSpan series, Gbps target) {
  const Labels labels{series};
  Table table{
      .headings = {{"series", Align::left}, {"fewest work-items"}, {"fewest workgroups"}, {"", Align::left}}};
  for (const Series* one : by_work_then_device(series)) {
    const auto need = need_for(one->points, target);
    if (need)
      table.rows.push_back(
          {labels.series(*one),
           count_and_per_unit(need->fewest_work_items.launch.work_items.value, one->compute_units),
           need->fewest_groups ? launch_text(need->fewest_groups->launch) : "",
           need->fewest_work_items.flags.has(Flag::cached) ? "from a cache"
           : one->found.noise.is_slight()                  ? ""
                                                           : "as measured; the figures scatter"});
    else
      table.rows.push_back({labels.series(*one), "", "",
                            fmt::format("not reached: peak {}", gbps_text(one->found.peak.bandwidth))});
  }
  return table;
}

std::string analysis_text(const Findings& findings, std::optional<Gbps> target) {
  std::vector<DeviceSummary> summaries = summarize(findings);
  std::vector<Series> shown;
  std::string text;
  for (DeviceSummary& summary : summaries) {
    text.append(text.empty() ? "" : "\n").append(summary_text(summary));
    if (summaries.size() == 1) {
      text += titled_table(
          fmt::format(
              "Fewest workgroups for {} of the peak; in brackets, the best of a size that falls short",
              percent_text(findings.threshold)),
          sizes_table(summary.series));
      text += bullets_text(shape_sentences(summary.series));
    }
    std::ranges::move(summary.series, std::back_inserter(shown));
  }
  const bool units_known =
      std::ranges::any_of(shown, [](const Series& one) { return one.compute_units.has_value(); });
  const std::string_view brackets = units_known ? "; in brackets, per compute unit" : "";
  if (summaries.size() > 1) {
    text += titled_table(fmt::format("The least that each needs for a share of its own peak{}", brackets),
                         needs_table(shown));
    text += bullets_text(pair_sentences(shown));
  }
  if (target)
    text += titled_table(fmt::format("To reach {} GB/s{}", target->value, brackets),
                         target_table(shown, *target));
  return text;
}

}  // namespace clsweep
