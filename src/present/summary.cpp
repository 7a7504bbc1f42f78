#include "present/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <map>
#include <set>

#include "analyze/highlights.hpp"
#include "present/cautions.hpp"

namespace clsweep::present {
namespace {

using analyze::Verdict;

struct ShownCurve {
  std::string label;
  analyze::Saturation saturation;
};

std::string summary_title(std::string device, std::span<const Row* const> rows) {
  std::optional<ComputeUnits> units;
  std::optional<Gbps> pin;
  std::set<std::optional<Bytes>> arrays;
  for (const Row* row : rows) {
    units = std::max(units, row->compute_units);
    pin = std::max(pin, row->pin);
    arrays.insert(row->work.array);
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

std::vector<Heading> summary_headings(Share threshold) {
  const std::string share = percent_text(threshold);
  return {{"series", Align::left},
          {"peak\nGB/s"},
          {"share\nof pin"},
          {"fewest work-items\nfor " + share + " of peak"},
          {"fewest workgroups\nfor " + share + " of peak"},
          {"verdict", Align::left}};
}

std::vector<std::string> summary_row(const ShownCurve& curve) {
  const analyze::Saturation& found = curve.saturation;
  std::string groups;
  if (const auto& point = found.knee.fewest_groups) {
    const auto& size = point->launch.group_size;
    groups =
        with_commas(point->launch.groups.value().value) + (size ? fmt::format(" of {}", size->value) : "");
  }
  std::vector<std::string_view> verdict{found.verdict ? name(*found.verdict) : "too few points"};
  for (const Flag flag : {Flag::cached, Flag::above_pin})
    if (found.peak.flags.has(flag))
      verdict.push_back(name(flag));
  return {curve.label,
          gbps_text(found.peak.bandwidth),
          found.pin_share && !found.peak.flags.has(Flag::cached) ? percent_text(*found.pin_share) : "",
          with_commas(found.knee.fewest_work_items.launch.work_items.value),
          groups,
          join(verdict, ", ")};
}

std::string highlight_sentence(const analyze::Highlights& best, Share threshold, const Labels& labels) {
  const auto& [fastest, leanest, from_search] = best;
  const analyze::Series& series = *fastest.series;
  const bool cached = fastest.point.flags.has(Flag::cached);
  std::string text =
      fmt::format("{} {} {} GB/s", labels.work(series.work),
                  from_search ? "is the search's fastest: measured again, it gives" : "peaks at",
                  gbps_text(fastest.point.bandwidth));
  if (cached)
    text += " from a cache";
  else if (series.pin)
    text +=
        fmt::format(", {} of the pin bandwidth,", percent_text(Share{fastest.point.bandwidth / *series.pin}));
  text += fmt::format(" with {}.", launch_text(fastest.point.launch));
  if (leanest.series == fastest.series && leanest.point.launch == fastest.point.launch)
    return from_search || series.points.size() == 1
               ? text
               : fmt::format("{} No leaner launch measured reaches {} of that.", text,
                             percent_text(threshold));

  const auto& groups = leanest.point.launch.groups;
  const std::string per_unit =
      per_unit_text(groups ? std::optional{groups->real()} : std::nullopt, series.compute_units);
  return fmt::format("{} {} of that takes {}{}{}.", text,
                     percent_text(Share{leanest.point.bandwidth / fastest.point.bandwidth}),
                     launch_text(leanest.point.launch),
                     per_unit.empty() ? "" : fmt::format(" ({} per compute unit)", per_unit),
                     leanest.series == fastest.series ? "" : ", as " + labels.work(leanest.series->work));
}

std::vector<std::string> verdict_sentences(const std::vector<ShownCurve>& curves) {
  std::vector<std::string> rising;
  std::vector<std::string> early;
  std::vector<std::string> falling;
  std::vector<std::string> shapeless;
  std::vector<std::string> cliffs;
  std::optional<Workgroups> most_groups;
  for (const auto& [label, found] : curves) {
    if (!found.verdict) {
      shapeless.push_back(label);
    } else if (*found.verdict == Verdict::still_rising) {
      rising.push_back(label);
      most_groups = std::max(most_groups, found.last.launch.groups);
    } else if (*found.verdict == Verdict::falls_after_peak) {
      falling.push_back(fmt::format("{} is {} below its peak at {}", label,
                                    percent_text(Share{1 - found.last.bandwidth / found.peak.bandwidth}),
                                    launch_text(found.last.launch)));
    }
    if (found.verdict && !found.knee.below && found.knee.fewest_work_items.launch.groups > Workgroups{1})
      early.push_back(label);
    if (!found.cliffs.empty()) {
      const analyze::Cliff& worst = found.cliffs.front();
      cliffs.push_back(fmt::format("{} loses {} from {} to {}", label, percent_text(worst.loss),
                                   with_commas(worst.before.launch.groups.value().value),
                                   launch_text(worst.after.launch)));
    }
  }
  std::vector<std::string> sentences;
  if (!rising.empty())
    sentences.push_back(fmt::format(
        "Still rising where the grid ends: {}. There the peak and what it needs are only lower bounds; "
        "extend the grid with --groups{}.",
        listed(rising),
        most_groups ? fmt::format(" 1..{}x2",
                                  std::bit_ceil(std::min(most_groups->value, std::uint64_t{1} << 56U)) * 8)
                    : ""));
  if (!early.empty())
    sentences.push_back(fmt::format(
        "Already saturated where the grid starts: {}. Fewer workgroups may do; start --groups at 1.",
        listed(early)));
  if (!falling.empty())
    sentences.push_back(fmt::format("More work-items can be slower: {}.", listed(falling)));
  if (!cliffs.empty())
    sentences.push_back(fmt::format("A few groups too many can cost much: {}.", listed(cliffs)));
  if (!shapeless.empty())
    sentences.push_back(
        fmt::format("Too few launch sizes to tell whether the device is saturated: {}. Give --groups a "
                    "range, such as 1..4096x2.",
                    listed(shapeless)));
  return sentences;
}

DeviceSummary summarize_device(std::span<const Row* const> rows, std::span<const analyze::Series> all,
                               const Labels& devices, Share threshold) {
  const DeviceKey& source = rows.front()->source;
  std::set<WorkKey> works;
  for (const Row* row : rows)
    works.insert(row->work);
  const Labels labels{{}, std::vector<WorkKey>{works.begin(), works.end()}};
  DeviceSummary summary{.source = source,
                        .title = summary_title(devices.device(source), rows),
                        .table = {.headings = summary_headings(threshold)},
                        .cautions = cautions_about(rows, labels)};
  std::vector<ShownCurve> curves;
  for (const auto family : analyze::families_of(all)) {
    const analyze::Highlights best = analyze::highlights_of(family, threshold);
    summary.findings.push_back(highlight_sentence(best, threshold, labels));
    const auto trail = analyze::search_trail(family);
    for (const analyze::Series& series : family) {
      if (trail.contains(&series))
        continue;
      curves.push_back({labels.work(series.work), analyze::saturation_of(series, threshold)});
      summary.series.push_back(series);
      summary.table.rows.push_back(summary_row(curves.back()));
    }
  }
  std::ranges::move(verdict_sentences(curves), std::back_inserter(summary.findings));
  if (all.empty())
    summary.findings.emplace_back("No point gave a bandwidth.");
  if (all.size() > summary.series.size())
    summary.findings.push_back(fmt::format("The search tried {}; 'clsweep analyze --json' lists them.",
                                           counted(all.size() - summary.series.size(), "variant")));
  return summary;
}

}  // namespace

std::vector<DeviceSummary> summarize(std::span<const Row> rows, Share threshold) {
  std::map<DeviceKey, std::vector<const Row*>> by_device;
  for (const Row& row : rows)
    by_device[row.source].push_back(&row);
  const std::vector<analyze::Series> series = analyze::group_series(rows);
  const Labels labels{rows};
  std::vector<DeviceSummary> summaries;
  for (const auto& [source, its_rows] : by_device) {
    const auto its_series = analyze::series_of(series, source);
    summaries.push_back(summarize_device(its_rows, its_series, labels, threshold));
  }
  return summaries;
}

std::string summary_text(const DeviceSummary& summary) {
  std::string text = wrapped(summary.title) + "\n";
  if (!summary.table.rows.empty())
    text += table_text(summary.table) + "\n";
  for (const std::string& finding : summary.findings)
    text += wrapped(finding, "- ");
  for (const std::string& caution : summary.cautions)
    text += wrapped(caution, "! ");
  return text;
}

std::string sweep_summary(const std::vector<Row>& rows, Share threshold) {
  std::vector<std::string> parts;
  for (const DeviceSummary& summary : summarize(rows, threshold))
    parts.push_back(summary_text(summary));
  return join(parts, "\n");
}

}  // namespace clsweep::present
