#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/console.hpp"
#include "files/csv_table.hpp"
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
  const std::uint64_t from = count_of(*least, count);
  if (!range)
    return series.knee_is_upper_bound(count) ? TableCell{CountRange{.to = from}} : from;
  if (range->to)
    return CountRange{from, range->to->count(count)};
  return range->from.below && from > 1 ? TableCell{CountRange{from}} : "cannot tell";
}

std::string_view verdict_text(const Explanation& why) {
  const Saturation& found = why.series->found;
  if (why.series->varies_only_shape())
    return "its best shape";
  if (why.is_full())
    return "full of work-items";
  if (!found.verdict)
    return found.has_shape ? "too noisy to tell" : "too few points";
  return ByName<Verdict, std::string_view>{{"saturated", "still rising", "falls after peak"}}[*found.verdict];
}

// `gap` is a line feed where the devices' names take up room.
TitledRow series_row(const std::string& device, const DeviceSummary& summary, const Series& series,
                     char gap) {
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
  return {{"device", device, Align::left},
          {"series", summary.labels.work(series.work), Align::left},
          {"peak\nGB/s", series.peak()},
          {call_heading, peak.call_time()},
          {"share\nof pin", peak.pin_share()},
          fewest(LaunchCount::work_items),
          fewest(LaunchCount::workgroups),
          {"their\nsize", leanest && !series.found.knee_range ? group_text(leanest->launch) : ""},
          {"verdict", verdict, Align::left}};
}

// Its curves, or the series that are only steps of a curve over array sizes.
SeriesList sweeps_of(const DeviceFindings& device, bool only_sizes) {
  return those_of(of_kind(device.series, SeriesKind::sweep),
                  [&](const Series& one) { return device.explanation_of(one).is_only_a_size == only_sizes; });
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

}  // namespace

Table series_table(const DeviceSummary& device) {
  Table table;
  for (const Series* one : sweeps_of(device.device, false))
    table.add(series_row("", device, *one, ' '));
  return table;
}

Table standings_table(std::span<const DeviceSummary> devices, Steps steps) {
  std::multimap<std::pair<WorkKey, Width>, TitledRow> rows;
  bool any_calls = false;
  for (const DeviceSummary& device : devices) {
    SeriesList shown = sweeps_of(device.device, false);
    if (steps == Steps::always || shown.empty())
      append_to(shown, sweeps_of(device.device, true));
    for (const Series& one : device.device.series)
      any_calls |= !call_method(one.work).empty();
    for (const Series* one : shown)
      rows.emplace(std::pair{kernel_and_type(one->work), one->work.width.value_or(Width{1})},
                   series_row(device.name, device, *one, '\n'));
  }
  Table table;
  for (auto& [work, row] : rows) {
    std::erase_if(row, [&](const TitledCell& cell) { return !any_calls && cell.title == call_heading; });
    table.add(row);
  }
  return table;
}

Table tuned_table(std::span<const DeviceSummary> devices) {
  Table table;
  for (const DeviceSummary& device : devices) {
    for (const Highlights& best : device.device.tuned) {
      const Labels variants{best.family};
      for (const auto& [title, pick] :
           {std::pair{Flag::fastest, best.fastest}, {Flag::leanest, best.leanest}}) {
        const WorkKey& work = pick.series->work;
        Flags flags = pick.point.flags;
        flags.set(Flag::fastest, false);
        flags.set(Flag::leanest, false);
        table.add({{"device", device.name, Align::left},
                   {"launch", fmt::format("{} {}", name(title), kernel_text(work)), Align::left},
                   {"GB/s", pick.point.bandwidth},
                   {call_heading, pick.call_time()},
                   {"share\nof pin", pick.pin_share()},
                   {"workgroups", pick.point.launch.groups},
                   {"group\nsize", group_text(pick.point.launch)},
                   {"arrays", work.array},
                   {"variant", variants.variant(without_array(work)), Align::left},
                   {"flags", describe(flags), Align::left}});
      }
    }
  }
  return table;
}

std::string exported_table(const Findings& findings, TableFormat format) {
  const std::vector<DeviceSummary> devices = summarize(findings);
  for (const DeviceSummary& device : devices)
    for (const std::string& caution : device.cautions)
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
  std::vector<std::string> parts{table_text(with_short_names(standings_table(devices))),
                                 bullets_text(standings_sentences(findings.series))};
  if (const Table tuned = tuned_table(devices); !tuned.rows.empty())
    parts.push_back("Tuned launches\n" + table_text(with_short_names(tuned)));
  parts.emplace_back();
  for (const DeviceSummary& device : devices)
    if (device.title != device.name || !device.cautions.empty() || device.name.size() > longest_name)
      parts.back() += wrapped(device.title) + warnings_text(device.cautions);
  parts.push_back(
      wrapped("For one device's limits, cliffs and sizes, add -d NAME; --json has every detail."));
  std::erase(parts, "");
  return join(parts, "\n");
}

}  // namespace clsweep
