#include "views/text/summary.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "views/text/standings.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_searches_in_words = 4;  // More get a table.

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

std::string highlight_sentence(const Highlights& best, Share threshold, const Labels& labels) {
  const auto& [family, fastest, leanest, from_search, doubt, fewest_work_items] = best;
  const Series& series = *fastest.series;

  std::string text = fmt::format("{} {} {} GB/s", labels.work(series.work),
                                 from_search ? "is the search's fastest: measured again, it gives"
                                 : doubt     ? "reached"
                                             : "peaks at",
                                 gbps_text(fastest.point.bandwidth));
  if (const auto time = fastest.call_time())
    text += fmt::format(" ({} a call)", describe(*time));
  if (fastest.point.flags.has(Flag::cached))
    text += " from a cache";
  else if (const auto share = fastest.pin_share())
    text += fmt::format(", {} of the pin bandwidth,", percent_text(*share));
  text += fmt::format(" with {}.", launch_text(fastest.point.launch));
  if (const auto slowest = best.slowest_shape())
    return fmt::format("{} The slowest shape, {}, gives {} of that.", text, group_text(slowest->launch),
                       percent_text(Share{slowest->bandwidth / fastest.point.bandwidth}));
  if (series.varies_only_shape())  // It has no count of groups to spare.
    return text;
  if (doubt)
    return fmt::format(
        "{} {} {}.", text,
        series.found.noise.is_slight()
            ? "Some figures near the knee are noisy."
            : fmt::format("Its figures scatter{}, so the best of them is likely too high.",
                          doubt->scatter > Share{0.01} ? " by " + percent_text(doubt->scatter) : ""),
        doubtful_need_text(*doubt, threshold));
  if (leanest.is(fastest))
    return from_search || series.points.size() == 1
               ? text
               : fmt::format("{} No leaner launch measured reaches {} of that.", text,
                             percent_text(threshold));

  const auto& groups = leanest.point.launch.groups;
  const std::string per_unit =
      per_unit_text(groups ? std::optional{groups->real()} : std::nullopt, series.compute_units);
  return fmt::format("{} With {}{}, {} gives {} GB/s, {} of that peak.", text,
                     launch_text(leanest.point.launch),
                     per_unit.empty() ? "" : fmt::format(" ({} per compute unit)", per_unit),
                     leanest.series == fastest.series ? "it" : labels.work(leanest.series->work),
                     gbps_text(leanest.point.bandwidth),
                     percent_text(Share{leanest.point.bandwidth / fastest.point.bandwidth}));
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

DeviceSummary summarize_device(const DeviceFindings& device, const std::string& name) {
  DeviceSummary summary{device, name, summary_title(name, device.rows), Labels{device.rows}};
  const Labels& labels = summary.labels;
  summary.sweeps = copies_of(of_kind(device.series, SeriesKind::sweep));
  const auto highlight = [&](const Highlights& best) {
    return highlight_sentence(best, device.threshold, labels);
  };
  for (const auto& sentences : {texts_of(device.swept, highlight), timing_sentences(device),
                                remark_sentences(device, labels), limit_sentences(device, labels)})
    append_to(summary.findings, sentences);
  if (device.series.empty())
    summary.findings.emplace_back(device.counts.by_status[Status::ok] == 0
                                      ? "No point gave a bandwidth."
                                      : "Every launch that ran is unproven, so there is no peak.");
  if (device.tuned.size() <= most_searches_in_words)
    summary.tuned = texts_of(device.tuned, highlight);
  if (const std::size_t searched = device.series.size() - summary.sweeps.size(); searched > 0)
    summary.tuned.push_back(fmt::format("The search tried {}; 'clsweep analyze --json' lists them.",
                                        counted(searched, "variant")));
  summary.cautions = cautions_about(device, labels);
  return summary;
}

}  // namespace

std::string doubtful_need_text(const Highlights::Doubt& doubt, Share threshold) {
  const LaunchCount count = doubt.from.launch.groups ? LaunchCount::workgroups : LaunchCount::work_items;
  const std::string_view unit = doubt.from.launch.groups ? "group" : "work-item";
  const CountRange range{count_of(doubt.from, count),
                         doubt.to ? std::optional{count_of(*doubt.to, count)} : std::nullopt};
  if (!range.to && range.from == 1U)
    return fmt::format("The data cannot tell how few {}s reach {} of the peak", unit,
                       percent_text(threshold));
  return fmt::format("Reaching {} of the peak takes {} {}{}", percent_text(threshold),
                     TableCell{range}.text(), unit, range.to == 1U ? "" : "s");
}

std::vector<DeviceSummary> summarize(const Findings& findings) {
  const Labels labels{vector_of(findings.devices, &DeviceFindings::source), {}};
  return vector_of(findings.devices, [&](const DeviceFindings& device) {
    return summarize_device(device, labels.device(device.source()));
  });
}

std::string summary_text(const DeviceSummary& summary) {
  std::string text = wrapped(summary.title) + "\n";
  Table tuned;
  if (summary.device.tuned.size() > most_searches_in_words)
    tuned = tuned_table({&summary, 1});
  for (TableRow& row : tuned.rows)
    row.front() = "";  // The title names the device.
  for (const Table& table : {series_table(summary), array_sizes_table(summary.device), tuned})
    if (!table.rows.empty())
      text += table_text(table) + "\n";
  return text + bullets_text(summary.findings) + bullets_text(summary.tuned) +
         warnings_text(summary.cautions);
}

std::string sweep_summary(const Findings& findings) {
  return join(texts_of(summarize(findings), summary_text), "\n");
}

}  // namespace clsweep
