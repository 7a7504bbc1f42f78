#include "views/text/summary.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <set>

#include <fmt/format.h>

#include "views/text/limit_summary.hpp"
#include "views/text/standings.hpp"

namespace clsweep {
namespace {

constexpr auto verdict_words =
    std::to_array<std::string_view>({"saturated", "still rising", "falls after peak"});

constexpr std::size_t most_searches_in_words = 4;  // More get a table.
constexpr std::ptrdiff_t call_column = 2;          // It is there only where calls were timed.

struct ShownCurve {
  std::string label;
  const Series& series;
};

void drop_column(Table& table, std::ptrdiff_t column) {
  table.headings.erase(table.headings.begin() + column);
  for (auto& row : table.rows)
    row.erase(row.begin() + column);
}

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

std::vector<Heading> summary_headings(Share threshold) {
  const std::string share = percent_text(threshold);
  return {{"series", Align::left},
          {"peak\nGB/s"},
          {"time of\na call"},
          {"share\nof pin"},
          {"fewest work-items\nfor " + share + " of peak"},
          {"fewest workgroups\nfor " + share + " of peak"},
          {"their\nsize"},
          {"verdict", Align::left}};
}

// "2 to 8", "2 or more"; empty where even that says nothing.
std::string range_text(std::uint64_t from, std::optional<std::uint64_t> to) {
  if (!to)
    return from > 1 ? with_commas(from) + " or more" : "";
  return from == to ? with_commas(from) : fmt::format("{} to {}", with_commas(from), with_commas(*to));
}

std::string range_cell(const KneeRange& range, std::optional<std::uint64_t> (*count_of)(const Need&)) {
  const auto from = count_of(range.from);
  if (!from)
    return "";
  const std::string text =
      range.to || range.from.below ? range_text(*from, range.to ? count_of(*range.to) : std::nullopt) : "";
  return text.empty() ? "cannot tell" : text;
}

std::vector<std::string> summary_row(const ShownCurve& curve, const Explanation& why) {
  const Saturation& found = curve.series.found;
  std::string groups;
  std::string size;
  if (const auto& point = found.knee.fewest_groups) {
    groups = with_commas(point->launch.groups.value().value);
    size = found.knee_range ? "" : group_text(point->launch);
  }
  std::string work_items = with_commas(found.knee.fewest_work_items.launch.work_items.value);
  if (const auto& range = found.knee_range) {
    work_items = range_cell(*range, [](const Need& need) {
      return std::optional{need.fewest_work_items.launch.work_items.value};
    });
    groups = range_cell(*range, [](const Need& need) {
      return need.fewest_groups ? std::optional{need.fewest_groups->launch.groups->value} : std::nullopt;
    });
  }
  std::vector<std::string_view> verdict{found.verdict
                                            ? verdict_words.at(static_cast<std::size_t>(*found.verdict))
                                        : found.has_shape ? "too noisy to tell"
                                                          : "too few points"};
  if (found.verdict == Verdict::saturated &&
      (why.limit == Limit::residency || (why.limit == Limit::unknown && why.ends_with_its_wave)))
    verdict.front() = "full of work-items";
  if (curve.series.work.own.form == LaunchForm::each)
    verdict.front() = "its best shape";
  for (const Flag flag : {Flag::cached, Flag::above_pin})
    if (found.peak.flags.has(flag))
      verdict.emplace_back(flag == Flag::cached ? "cached" : "above pin");
  const auto time = call_time(curve.series, found.peak.bandwidth);
  return {curve.label,
          gbps_text(found.peak.bandwidth),
          time ? describe(*time) : "",
          found.pin_share && !found.peak.flags.has(Flag::cached) ? percent_text(*found.pin_share) : "",
          work_items,
          groups,
          size,
          join(verdict, ", ")};
}

std::string highlight_sentence(const Highlights& best, Share threshold, const Labels& labels) {
  const auto& [family, fastest, leanest, from_search, doubt] = best;
  const Series& series = *fastest.series;
  const bool cached = fastest.point.flags.has(Flag::cached);
  std::string text = fmt::format("{} {} {} GB/s", labels.work(series.work),
                                 from_search ? "is the search's fastest: measured again, it gives"
                                 : doubt     ? "reached"
                                             : "peaks at",
                                 gbps_text(fastest.point.bandwidth));
  if (const auto time = call_time(series, fastest.point.bandwidth))
    text += fmt::format(" ({} a call)", describe(*time));
  if (cached)
    text += " from a cache";
  else if (series.pin)
    text +=
        fmt::format(", {} of the pin bandwidth,", percent_text(Share{fastest.point.bandwidth / *series.pin}));
  text += fmt::format(" with {}.", launch_text(fastest.point.launch));
  if (series.work.own.form == LaunchForm::each) {  // It has no count of groups to spare.
    const Measured& slowest = *std::ranges::min_element(series.points, {}, &Measured::bandwidth);
    return series.points.size() == 1
               ? text
               : fmt::format("{} The slowest shape, {}, gives {} of that.", text, group_text(slowest.launch),
                             percent_text(Share{slowest.bandwidth / fastest.point.bandwidth}));
  }
  if (doubt)
    return fmt::format(
        "{} {} {}.", text,
        series.found.noise.is_slight()
            ? "Some figures near the knee are noisy."
            : fmt::format("Its figures scatter{}, so the best of them is likely too high.",
                          doubt->scatter > Share{0.01} ? " by " + percent_text(doubt->scatter) : ""),
        doubtful_need_text(*doubt, threshold));
  if (leanest.series == fastest.series && leanest.point.launch == fastest.point.launch)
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

std::vector<std::string> verdict_sentences(const std::vector<ShownCurve>& curves) {
  std::vector<std::string> rising;
  std::vector<std::string> early;
  std::vector<std::string> falling;
  std::vector<std::string> shapeless;
  std::vector<std::string> cliffs;
  std::vector<std::string> noisy;
  std::optional<Workgroups> most_groups;
  for (const auto& [label, series] : curves) {
    const Saturation& found = series.found;
    if (series.completion == Completion::unfinished)
      continue;  // Its points came in a shuffled order, so the gaps say nothing of the grid.
    if (series.work.own.form == LaunchForm::each)
      continue;
    if (!found.has_shape) {
      shapeless.push_back(label);
    } else if (found.verdict == Verdict::still_rising) {
      rising.push_back(label);
      most_groups = std::max(most_groups, found.last.launch.groups);
    } else if (found.verdict == Verdict::falls_after_peak) {
      falling.push_back(fmt::format("{} is {} below its peak at {}", label,
                                    percent_text(Share{1 - found.last.bandwidth / found.peak.bandwidth}),
                                    launch_text(found.last.launch)));
    }
    if (found.verdict && !found.knee_range && !found.knee.below &&
        found.knee.fewest_work_items.launch.groups > Workgroups{1})
      early.push_back(label);
    if (found.has_shape && (!found.verdict || found.knee_range))
      noisy.push_back(label);
    if (!found.cliffs.empty()) {
      const Cliff& worst = found.cliffs.front();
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
  if (!noisy.empty())
    sentences.push_back(fmt::format(
        "The figures scatter too much for an exact knee or verdict: {}. Stop other work, or raise --samples.",
        listed(noisy)));
  if (!shapeless.empty())
    sentences.push_back(
        fmt::format("Too few launch sizes to tell whether the device is saturated: {}. Give --groups a "
                    "range, such as 1..4096x2.",
                    listed(shapeless)));
  return sentences;
}

DeviceSummary summarize_device(const DeviceFindings& device, const Labels& devices, Share threshold) {
  const Labels labels{device.rows};
  const SeriesSpan all = device.series;
  DeviceSummary summary{.device = device,
                        .name = devices.device(device.source()),
                        .title = summary_title(devices.device(device.source()), device.rows),
                        .table = {.headings = summary_headings(threshold)},
                        .steps = {.headings = summary_headings(threshold)},
                        .cautions = cautions_about(device.rows, labels)};
  std::vector<ShownCurve> curves;
  for (const Highlights& best : device.swept)
    summary.findings.push_back(highlight_sentence(best, threshold, labels));
  if (device.tuned.size() <= most_searches_in_words)
    for (const Highlights& best : device.tuned)
      summary.tuned.push_back(highlight_sentence(best, threshold, labels));
  for (const Series& series : all) {
    if (series.kind == SeriesKind::trail)
      continue;
    summary.series.push_back(series);
    if (is_only_a_size(device, series)) {
      summary.steps.rows.push_back(summary_row({labels.work(series.work), series}, {&series}));
      continue;
    }
    curves.push_back({labels.work(series.work), series});
    summary.table.rows.push_back(summary_row(curves.back(), device.explanation_of(series)));
  }
  std::ranges::move(timing_sentences(all), std::back_inserter(summary.findings));
  std::ranges::move(verdict_sentences(curves), std::back_inserter(summary.findings));
  std::ranges::move(limit_sentences(device, labels), std::back_inserter(summary.findings));
  if (const auto gap = std::ranges::max_element(all, {}, &Series::gap_between_runs);
      gap != all.end() && gap->gap_between_runs > default_tolerance)
    summary.cautions.push_back(
        fmt::format("These are several runs of one device, and only the best of each launch counts here. For "
                    "{} the worst is {} lower; 'clsweep compare' holds one run against another.",
                    labels.work(gap->work), percent_text(*gap->gap_between_runs)));
  if (all.empty())
    summary.findings.emplace_back("No point gave a bandwidth.");
  if (all.size() > summary.series.size())
    summary.tuned.push_back(fmt::format("The search tried {}; 'clsweep analyze --json' lists them.",
                                        counted(all.size() - summary.series.size(), "variant")));
  return summary;
}

}  // namespace

std::string doubtful_need_text(const Highlights::Doubt& doubt, Share threshold) {
  const auto count = [](const Measured& point) {
    return point.launch.groups ? point.launch.groups->value : point.launch.work_items.value;
  };
  const std::string_view unit = doubt.from.launch.groups ? "groups" : "work-items";
  const std::string range =
      range_text(count(doubt.from), doubt.to ? std::optional{count(*doubt.to)} : std::nullopt);
  if (range.empty())
    return fmt::format("The data cannot tell how few {} reach {} of the peak", unit, percent_text(threshold));
  return fmt::format("Reaching {} of the peak takes {} {}", percent_text(threshold), range,
                     range == "1" ? unit.substr(0, unit.size() - 1) : unit);
}

std::vector<DeviceSummary> summarize(const Findings& findings) {
  std::vector<DeviceKey> sources(findings.devices.size());
  std::ranges::transform(findings.devices, sources.begin(), &DeviceFindings::source);
  const Labels labels{sources, {}};
  std::vector<DeviceSummary> summaries;
  summaries.reserve(sources.size());
  for (const DeviceFindings& device : findings.devices)
    summaries.push_back(summarize_device(device, labels, findings.threshold));
  if (std::ranges::all_of(findings.series, [](const Series& one) { return call_method(one.work).empty(); }))
    for (DeviceSummary& summary : summaries) {
      drop_column(summary.table, call_column);
      drop_column(summary.steps, call_column);
    }
  return summaries;
}

std::string summary_text(const DeviceSummary& summary) {
  std::string text = wrapped(summary.title) + "\n";
  Table tuned;
  if (summary.device.tuned.size() > most_searches_in_words) {
    tuned = tuned_table({&summary.device, 1}, Labels{summary.device.series});
    drop_column(tuned, 0);
  }
  for (const Table& table : {summary.table, array_sizes_table(summary.device), tuned})
    if (!table.rows.empty())
      text += table_text(table) + "\n";
  for (const std::string& finding : summary.findings)
    text += wrapped(finding, "- ");
  for (const std::string& finding : summary.tuned)
    text += wrapped(finding, "- ");
  return text + warnings_text(summary.cautions);
}

std::string sweep_summary(const Findings& findings) {
  return join(texts_of(summarize(findings), summary_text), "\n");
}

}  // namespace clsweep
