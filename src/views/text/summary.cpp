#include "views/text/summary.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "views/text/headline.hpp"
#include "views/text/patterns.hpp"
#include "views/text/standings.hpp"

namespace clsweep {
namespace {

std::string summary_title(std::string device, std::span<const Row* const> rows) {
  std::optional<ComputeUnits> units;
  std::optional<Gbps> pin;
  std::set<std::optional<Bytes>> arrays;
  for (const Row* row : rows) {
    units = std::max(units, row->series->compute_units);
    pin = std::max(pin, row->series->pin);
    arrays.insert(row->work().array);
  }
  std::vector<std::string> facts;
  if (units)
    facts.push_back(counted(units->value, "compute unit"));
  if (pin)
    facts.push_back(fmt::format("pin bandwidth {} GB/s", gbps_text(*pin)));
  if (arrays.size() == 1 && *arrays.begin())
    facts.push_back(describe(**arrays.begin()) + " arrays");
  return facts.empty() ? std::move(device) : fmt::format("{}: {}", device, join(facts, ", "));
}

// One curve's entry in the sentence on a remark.
std::string remark_item(Remark remark, const Saturation& found, const std::string& label) {
  if (remark == Remark::falls_after_peak)
    return fmt::format("{} is {} below its peak at {}", label,
                       percent_text(Share{1 - found.last.bandwidth / found.peak.bandwidth}),
                       launch_text(found.last.launch));
  if (remark != Remark::cliff)
    return label;
  const Cliff& worst = found.cliffs.front();
  return fmt::format("{} loses {} from {} to {}", label, percent_text(worst.loss),
                     with_commas(worst.before.launch.groups.value().value), launch_text(worst.after.launch));
}

std::vector<std::string> remark_sentences(const DeviceFindings& device, const Labels& labels) {
  constexpr ByName<Remark, std::string_view> patterns{
      {"Still rising where the grid ends: {}. There the peak and what it needs are only lower bounds; extend "
       "the grid with --groups{}.",
       "Already saturated where the grid starts: {}. Fewer workgroups may do; start --groups at 1.",
       "More work-items can be slower: {}.", "A few groups too many can cost much: {}.",
       "The figures scatter too much for an exact knee or verdict: {}. Stop other work, or raise --samples.",
       "Too few launch sizes to tell whether the device is saturated: {}. Give --groups a range, such as "
       "1..4096x2."}};
  std::map<Remark, std::vector<std::string>> items;
  std::optional<Workgroups> groups;
  for (const Explanation& why : device.explanations) {
    groups = std::max(groups, why.groups_to_try());
    for (const Remark remark : why.remarks)
      items[remark].push_back(remark_item(remark, why.series->found, labels.work(why.series->work)));
  }
  return texts_of(items, [&](const auto& entry) {
    return fmt::format(fmt::runtime(patterns[entry.first]), listed(entry.second),
                       groups ? fmt::format(" 1..{}x2", groups->value) : "");
  });
}

// A search's variants and a scan's sizes have tables of their own, and do not lengthen the curves' names.
Labels curve_labels(const DeviceFindings& device) {
  const SeriesList curves = sweeps_of(device, Scanned::no);
  return curves.empty() ? Labels{device.rows} : Labels{copies_of(curves)};
}

DeviceSummary summarize_device(const DeviceFindings& device, const std::string& name) {
  DeviceSummary summary{device, name, summary_title(name, device.rows), curve_labels(device)};
  const Labels& labels = summary.labels;
  const SeriesList sweeps = of_kind(device.series, SeriesKind::sweep);
  const SeriesList searches = of_kind(device.series, SeriesKind::search);
  auto rows = device.rows_by_purpose();
  const RowPurpose foremost = rows.begin()->first;
  const auto cautions_apart = [&](RowPurpose purpose, std::string_view lead) {
    return texts_of(cautions_about(purpose == foremost ? RowList{} : rows[purpose]),
                    [&](const std::string& caution) { return fmt::format("{}, {}", lead, caution); });
  };
  summary.sweeps =
      copies_of(those_of(sweeps, [](const Series& one) { return !has_stride_or_offset(one.work); }));
  for (const auto& sentences :
       {timing_sentences(timing_notes(sweeps),
                         count_rows(foremost == RowPurpose::search ? RowList{} : rows[foremost])),
        remark_sentences(device, labels), limit_sentences(device, labels)})
    append_to(summary.findings, sentences);
  if (device.series.empty())
    summary.findings.emplace_back(device.counts.by_status[Status::ok] == 0
                                      ? "No point gave a bandwidth."
                                      : "Every launch that ran is unproven, so there is no peak.");
  summary.tuned = timing_sentences(timing_notes(searches), count_rows(rows[RowPurpose::search]));
  if (!searches.empty())
    summary.tuned.push_back(fmt::format(
        "The search tried {}; 'clsweep analyze --json' lists them.",
        counted(set_of(searches, [](const Series* one) { return without_array(one->work); }).size(),
                "variant")));
  summary.cautions = cautions_about(rows[foremost]);
  summary.scan_cautions = cautions_apart(RowPurpose::scan, "In the scan of sizes");
  summary.search_cautions = cautions_apart(RowPurpose::search, "In the search");
  if (const Series* uneven = device.uneven_runs)
    summary.cautions.push_back(
        fmt::format("These are several runs of one device, and only the best of each launch counts here. For "
                    "{} the worst is {} lower; 'clsweep compare' holds one run against another.",
                    labels.work(uneven->work), percent_text(uneven->gap_between_runs.value())));
  return summary;
}

}  // namespace

std::vector<std::string> DeviceSummary::all_cautions() const {
  std::vector<std::string> all = cautions;
  append_to(all, scan_cautions);
  append_to(all, search_cautions);
  return all;
}

std::vector<DeviceSummary> summarize(const Findings& findings) {
  const Labels labels{vector_of(findings.devices, &DeviceFindings::source), {}};
  return vector_of(findings.devices, [&](const DeviceFindings& device) {
    return summarize_device(device, labels.device(device.source()));
  });
}

std::string summary_text(const DeviceSummary& summary) {
  std::vector<std::string> parts{wrapped(summary.title)};
  append_to(parts, texts_of(summary.device.headlines, headline_text));
  parts.push_back(titled_table(patterns_caption(summary.device.threshold), patterns_table({&summary, 1})) +
                  bullets_text(pattern_sentences({&summary, 1})));
  parts.push_back(titled_table(variants_caption, series_table(summary)) + rise_note({&summary, 1}));
  parts.push_back(
      titled_table("The best launch at each size of the arrays", array_sizes_table(summary.device)) +
      warnings_text(summary.scan_cautions));
  parts.push_back(bullets_text(summary.findings) + warnings_text(summary.cautions));
  for (auto [title, table] : winner_tables({&summary, 1})) {
    for (TableRow& row : table.rows)
      row.front() = "";  // The first line names the device.
    parts.push_back(titled_table(title, table));
  }
  parts.push_back(bullets_text(summary.tuned) + warnings_text(summary.search_cautions));
  return paragraphs_text(parts);
}

std::string sweep_summary(const Findings& findings) {
  return join(texts_of(summarize(findings), summary_text), "\n");
}

}  // namespace clsweep
