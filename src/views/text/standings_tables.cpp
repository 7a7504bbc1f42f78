#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/console.hpp"
#include "files/csv_table.hpp"
#include "views/text/standings.hpp"

namespace clsweep {
namespace {

constexpr std::size_t longest_name = 24;

std::string csv_of(const Table& table) {
  std::string text = join(texts_of(table.headings,
                                   [](const Heading& heading) { return csv_cell(printable(heading.title)); }),
                          ",") +
                     "\n";
  for (std::vector<std::string> row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (table.headings[i].align == Align::right)
        std::erase(row[i], ',');
      row[i] = csv_cell(row[i]);
    }
    text += join(row, ",") + "\n";
  }
  return text;
}

// A CPU's name can be half a line long. Names lose their middles, if that leaves them distinct.
Table with_short_names(const Table& table) {
  constexpr std::size_t head = 10;
  constexpr std::size_t tail = longest_name - head - 3;
  Table shortened = table;
  std::map<std::string, std::string> full_names;
  for (auto& row : shortened.rows) {
    const std::string full = row.front();
    if (full.size() > longest_name &&
        std::ranges::all_of(full, [](char letter) { return static_cast<unsigned char>(letter) < 0x80; }))
      row.front() = fmt::format("{}...{}", full.substr(0, head), full.substr(full.size() - tail));
    if (full_names.try_emplace(row.front(), full).first->second != full)
      return table;
  }
  return shortened;
}

}  // namespace

Table standings_table(std::span<const DeviceSummary> devices, Steps steps) {
  Table table{.headings = {{"device", Align::left}}};
  for (const DeviceSummary& device : devices) {
    if (table.headings.size() == 1)
      table.headings.insert(table.headings.end(), device.table.headings.begin(), device.table.headings.end());
    auto rows = device.table.rows;
    if (steps == Steps::always || rows.empty())
      rows.insert(rows.end(), device.steps.rows.begin(), device.steps.rows.end());
    for (const auto& cells : rows) {
      table.rows.push_back({device.name});
      table.rows.back().insert(table.rows.back().end(), cells.begin(), cells.end());
    }
  }
  for (Heading& heading : table.headings) {  // The names take up room.
    boost::replace_first(heading.title, "fewest ", "fewest\n");
    boost::replace_first(heading.title, " of peak", "\nof peak");
  }
  // By the kernel and the type with its width.
  std::ranges::stable_sort(table.rows, {}, [](const auto& row) {
    const std::string_view label = row[1];
    return label.substr(0, label.find(' ', label.find(' ') + 1));
  });
  return table;
}

Table tuned_table(std::span<const DeviceFindings> devices, const Labels& labels) {
  Table table{.headings = {{"device", Align::left},
                           {"launch", Align::left},
                           {"GB/s"},
                           {"time of\na call"},
                           {"share\nof pin"},
                           {"workgroups"},
                           {"group\nsize"},
                           {"arrays"},
                           {"variant", Align::left},
                           {"flags", Align::left}}};
  for (const DeviceFindings& device : devices) {
    for (const Highlights& best : device.tuned) {
      const Labels variants{best.family};
      for (const auto& [title, pick] :
           {std::pair{Flag::fastest, best.fastest}, std::pair{Flag::leanest, best.leanest}}) {
        const Series& series = *pick.series;
        const Launch& launch = pick.point.launch;
        std::vector<std::string> flags = split(describe(pick.point.flags), " ");
        std::erase_if(flags, [](const std::string& flag) {
          return flag == name(Flag::fastest) || flag == name(Flag::leanest);
        });
        const auto time = call_time(series, pick.point.bandwidth);
        table.rows.push_back({labels.device(series.source),
                              fmt::format("{} {}", name(title), series.work.kernel),
                              gbps_text(pick.point.bandwidth), time ? describe(*time) : "",
                              series.pin && !is_not_memory(pick.point.flags)
                                  ? percent_text(Share{pick.point.bandwidth / *series.pin})
                                  : "",
                              launch.groups ? with_commas(launch.groups->value) : "", group_text(launch),
                              series.work.array ? describe(*series.work.array) : "",
                              variants.variant(without_array(series.work)), join(flags, " ")});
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
  if (const Table tuned = tuned_table(findings.devices, Labels{findings.series}); table.rows.empty())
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
  std::vector<std::string> parts{table_text(with_short_names(standings_table(devices))), ""};
  for (const std::string& sentence : standings_sentences(findings.series))
    parts.back() += wrapped(sentence, "- ");
  if (const Table tuned = tuned_table(findings.devices, Labels{findings.series}); !tuned.rows.empty())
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
