#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/console.hpp"
#include "files/csv_table.hpp"
#include "views/text/headline.hpp"
#include "views/text/patterns.hpp"
#include "views/text/standings.hpp"

namespace clsweep {
namespace {

constexpr std::size_t longest_name = 24;
constexpr const char* call_heading = "time of\na call";

std::string csv_of(const Table& table) {
  const auto line = [](const std::vector<std::string>& cells) {
    return join(texts_of(cells, [](const std::string& cell) { return csv_cell(cell); }), ",") + "\n";
  };
  std::string text =
      line(texts_of(table.headings, [](const Heading& heading) { return printable(heading.title); }));
  for (const TableRow& row : table.rows)
    text += line(cell_texts(row, Digits::plain));
  return text;
}

TableCell knee_cell(const Series& series, LaunchCount count) {
  const auto& range = series.found.knee_range;
  const auto least = series.found.least_need().along(count);
  if (!least)
    return {};
  if (series.found.falls_short())
    return "not reached";
  const std::uint64_t from = count_of(*least, count);
  if (!range)
    return series.knee_is_upper_bound(count) ? TableCell{CountRange{.to = from}} : from;
  if (range->to)
    return CountRange{from, range->to->count(count)};
  return range->from.below && from > 1 ? TableCell{CountRange{from}} : "cannot tell";
}

std::string verdict_text(const Explanation& why) {
  const Saturation& found = why.series->found;
  if (why.series->varies_only_shape())
    return "its best shape";
  if (found.is_only_a_rise())
    return fmt::format("rise only; against {}", gbps_text(found.full_rate()));
  if (why.is_full())
    return "full of work-items";
  if (!found.verdict)
    return found.has_shape ? "too noisy to tell" : "too few points";
  return ByName<Verdict, const char*>{{"saturated", "still rising", "falls after peak"}}[*found.verdict];
}

// `gap` is a line feed where the devices' names take up room.
TitledRow series_row(const std::string& device, const DeviceSummary& summary, const Labels& labels,
                     const Series& series, char gap) {
  const Pick peak = own_peak(series);
  const auto& leanest = series.found.knee.fewest_groups;
  const auto fewest = [&](LaunchCount count) {
    return TitledCell{fmt::format("fewest{0}{1}\nfor {2}{0}of peak", gap, count_text(count),
                                  percent_text(series.found.threshold)),
                      knee_cell(series, count)};
  };
  const std::string verdict = fmt::format("{}{}{}", verdict_text(summary.device.explanation_of(series)),
                                          peak.point.flags.has(Flag::cached) ? ", cached" : "",
                                          peak.point.flags.has(Flag::above_pin) ? ", above pin" : "");
  return {
      {"device", device, Align::left},
      {"series", labels.work(series.work), Align::left},
      {"peak\nGB/s", series.peak()},
      {call_heading, peak.call_time()},
      {"share\nof pin", peak.pin_share()},
      fewest(LaunchCount::work_items),
      fewest(LaunchCount::workgroups),
      {"group\nsize",
       leanest && !series.found.knee_range && !series.found.falls_short() ? group_text(leanest->launch) : ""},
      {"verdict", verdict, Align::left}};
}

// A CPU's name can be half a line long. Names lose their middles, if that leaves them distinct.
Table with_short_names(const Table& table) {
  constexpr std::size_t head = 10;
  constexpr std::size_t tail = longest_name - head - 3;
  Table shortened = table;
  std::map<std::string, std::string> full_names;
  for (auto& row : shortened.rows) {
    const std::string full = row.front().text();
    if (full.size() > longest_name &&
        std::ranges::all_of(full, [](char letter) { return static_cast<unsigned char>(letter) < 0x80; }))
      row.front() = fmt::format("{}...{}", full.substr(0, head), full.substr(full.size() - tail));
    if (full_names.try_emplace(row.front().text(), full).first->second != full)
      return table;
  }
  return shortened;
}

TitledRow winner_row(const std::string& device, const SearchWinners& best, Flag title) {
  const Pick& pick = title == Flag::fastest ? best.fastest : best.leanest;
  const WorkKey& work = pick.series->work;
  Flags flags = pick.point.flags;
  flags.set(Flag::fastest, false);
  flags.set(Flag::leanest, false);
  WorkKey variant = without_array(work);
  variant.method = call_method(work);
  return {{"device", device, Align::left},
          {"launch", fmt::format("{} {}", name(title), kernel_text(work)), Align::left},
          {"GB/s", pick.point.bandwidth},
          {call_heading, pick.call_time()},
          {"share\nof pin", pick.pin_share()},
          {"workgroups", pick.point.launch.groups},
          {"group\nsize", group_text(pick.point.launch)},
          {"arrays", work.array},
          {"variant", Labels{best.family}.variant(variant), Align::left},
          {"flags", describe(flags), Align::left}};
}

TitledRow length_row(const std::string& device, const SearchWinners& best) {
  const Pick& pick = best.fastest;
  const WorkKey& work = pick.series->work;
  const TitledRow winner = winner_row(device, best, Flag::fastest);
  WorkKey variant = without_array(work);
  variant.method.clear();
  return {{"device", device, Align::left},
          {"kernel", job_title(job_of(work)), Align::left},
          {"arrays", work.array},
          {call_heading, pick.call_time()},
          {"GB/s", pick.point.bandwidth},
          {"groups", pick.point.launch.groups},
          {"group\nsize", group_text(pick.point.launch)},
          {"leanest:\ngroups", best.leanest.point.launch.groups},
          {"variant", Labels{best.family}.variant(variant), Align::left},
          winner.back()};
}

Table tuned_table(std::span<const DeviceSummary> devices) {
  Table table;
  for (const DeviceSummary& device : devices)
    for (const SearchWinners& best : device.device.tuned)
      for (const Flag title : {Flag::fastest, Flag::leanest})
        table.add(winner_row(device.name, best, title));
  return table;
}

std::string lead_text(const EqualGroups& figures) {
  return figures.outcome == RankOutcome::winner ? "+" + percent_text(figures.lead())
         : figures.outcome == RankOutcome::tie  ? "tie"
                                                : "unclear";
}

GroupSize largest_size_tried(const Headline& headline) {
  GroupSize largest;
  for (const Series* one : headline.rivals)
    if (one->kind == SeriesKind::sweep && !one->found.sizes.empty())
      largest = std::max(largest, one->found.sizes.back().size);
  return largest;
}

}  // namespace

SeriesList sweeps_of(const DeviceFindings& device, Scanned scanned) {
  return those_of(of_kind(device.series, SeriesKind::sweep), [&](const Series& one) {
    return device.explanation_of(one).is_only_a_size == (scanned == Scanned::yes);
  });
}

Table series_table(const DeviceSummary& device) {
  Table table;
  for (const Series* one : sweeps_of(device.device, Scanned::no))
    if (!has_stride_or_offset(one->work))
      table.add(series_row("", device, device.labels, *one, ' '));
  return table;
}

Table standings_table(std::span<const DeviceSummary> devices, Steps steps) {
  std::multimap<std::pair<WorkKey, std::pair<Width, bool>>, TitledRow> rows;
  bool any_calls = false;
  for (const DeviceSummary& device : devices) {
    SeriesList shown = sweeps_of(device.device, Scanned::no);
    if (steps == Steps::always || shown.empty())
      append_to(shown, sweeps_of(device.device, Scanned::yes));
    const Labels labels{copies_of(shown)};
    for (const Series& one : device.device.series)
      any_calls |= !call_method(one.work).empty();
    for (const Series* one : shown)
      if (steps == Steps::always || !has_stride_or_offset(one->work))
        rows.emplace(std::pair{kernel_and_type(one->work),
                               std::pair{one->work.width.value_or(Width{1}), one->found.is_only_a_rise()}},
                     series_row(device.name, device, labels, *one, '\n'));
  }
  Table table;
  for (auto& [work, row] : rows) {
    std::erase_if(row, [&](const TitledCell& cell) { return !any_calls && cell.title == call_heading; });
    table.add(row);
  }
  return table;
}

std::vector<std::pair<std::string, Table>> winner_tables(std::span<const DeviceSummary> devices) {
  Table of_one_length;
  Table by_length;
  for (const DeviceSummary& device : devices) {
    const auto job = [](const SearchWinners& best) { return job_of(best.fastest.series->work); };
    for (const auto& [its_job, lengths] : grouped_by(device.device.tuned, job)) {
      for (const SearchWinners& best : lengths) {
        if (lengths.size() > 1 || !its_job.method.empty())
          by_length.add(length_row(device.name, best));
        else
          for (const Flag title : {Flag::fastest, Flag::leanest})
            of_one_length.add(winner_row(device.name, best, title));
      }
    }
  }
  return {{"The search's winners, measured again: the fastest launch, and the leanest that comes close to it",
           of_one_length},
          {"The search's fastest launch at each length, and how few groups come close to it", by_length}};
}

std::string rise_note(std::span<const DeviceSummary> devices) {
  for (const DeviceSummary& device : devices)
    if (std::ranges::any_of(device.sweeps, [](const Series& one) { return one.found.is_only_a_rise(); }))
      return wrapped("Rise only: measured with few groups alone, and held against its kernel's peak.");
  return "";
}

Table equal_groups_table(const Standings& standings, const Labels& labels) {
  std::set<Workgroups> counts;
  for (const Ranking& ranking : standings.rankings)
    counts.merge(set_of(ranking.equal_groups, &EqualGroups::groups));
  Table table;
  for (const Ranking& ranking : standings.rankings) {
    const bool sizes_differ = set_of(ranking.members, largest_size_tried).size() > 1;
    std::map<std::pair<DeviceKey, Workgroups>, std::pair<TableCell, TableCell>> cells;
    std::set<DeviceKey> shown;
    for (const EqualGroups& figures : ranking.equal_groups)
      for (const Pick& pick : figures.order)
        cells[{*shown.insert(pick.series->source).first, figures.groups}] = {
            pick.point.bandwidth, &pick == &figures.order.front() ? lead_text(figures) : ""};
    for (const Headline& member : ranking.members) {
      if (!shown.contains(member.source()))
        continue;
      TitledRow row{{"device", labels.device(member.source()), Align::left},
                    {"kernel", job_title(ranking.job), Align::left}};
      for (const Workgroups groups : counts) {
        const auto& [rate, lead] = cells[{member.source(), groups}];
        row.insert(row.end(), {{counted(groups.value, "group"), rate}, {"lead", lead}});
      }
      row.push_back({"groups\nof up to", sizes_differ ? TableCell{largest_size_tried(member)} : TableCell{}});
      table.add(row);
    }
  }
  return table;
}

std::string exported_table(const Findings& findings, TableFormat format) {
  const std::vector<DeviceSummary> devices = summarize(findings);
  for (const DeviceSummary& device : devices)
    for (const std::string& caution : device.all_cautions())
      warn(fmt::format("{}: {}", device.name, caution));
  Table table = standings_table(devices, Steps::always);
  if (const Table tuned = tuned_table(devices); table.rows.empty())
    table = tuned;
  else if (!tuned.rows.empty())
    notice("The winners of searches are left out; their files alone give a table of them.");
  if (table.rows.empty())
    throw InputError(
        "--table needs the curve of a sweep or the winners of a search, and these files have neither");
  return format == TableFormat::csv        ? csv_of(table)
         : format == TableFormat::markdown ? markdown_table(table)
                                           : latex_table(table);
}

std::string standings_text(const Findings& findings, std::span<const DeviceSummary> devices) {
  const Labels labels{vector_of(findings.devices, &DeviceFindings::source), {}};
  const Standings standings = standings_of(findings.series);
  const auto shown = [](std::string_view title, const Table& table) {
    return titled_table(title, with_short_names(table));
  };
  std::vector<std::string> parts{
      shown(headline_caption(findings.threshold), headline_table(findings.devices)),
      bullets_text(standings_sentences(standings, labels)),
      shown(equal_groups_caption, equal_groups_table(standings, labels)) +
          bullets_text(lead_sentences(standings, labels)),
      shown(patterns_caption(findings.threshold), patterns_table(devices)) +
          bullets_text(pattern_sentences(devices)),
      shown(variants_caption, standings_table(devices)) + rise_note(devices)};
  for (const auto& [title, table] : winner_tables(devices))
    parts.push_back(shown(title, table));
  parts.emplace_back();
  for (const DeviceSummary& device : devices) {
    std::vector<std::string> cautions = device.all_cautions();
    for (const Headline& headline : device.device.headlines)
      append_to(cautions, condition_sentences(headline));
    if (device.title != device.name || !cautions.empty() || device.name.size() > longest_name)
      parts.back() += wrapped(device.title) + warnings_text(cautions);
  }
  parts.push_back(
      wrapped("For one device's limits, cliffs and sizes, add -d NAME; --json has every detail."));
  return paragraphs_text(parts);
}

}  // namespace clsweep
