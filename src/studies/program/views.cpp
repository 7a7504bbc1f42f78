#include "studies/program/views.hpp"

#include <map>
#include <set>

#include <fmt/format.h>

#include "views/json/json_values.hpp"

namespace clsweep::capture {
namespace {

constexpr std::size_t most_lines = 20;

Seconds device_time(std::span<const KernelRow> rows) {
  Seconds total{};
  for (const KernelRow& row : rows)
    total += row.time();
  return total;
}

// A change to the program's results counts for nothing until the user has judged it.
double sure_gain(const KernelRow& row) {
  return row.holds_for == HoldsFor::if_folded ? 1 : row.gain().value_or(1);
}

// If each call of the row gains what the saved one does.
Seconds time_saved(const KernelRow& row) {
  return row.time() * (1 - 1 / sure_gain(row));
}

Seconds time_after(std::span<const KernelRow> rows) {
  Seconds total{};
  for (const KernelRow& row : rows)
    total += row.time() / sure_gain(row);
  return total;
}

std::string groups_text(std::optional<Workgroups> groups, const std::string& local_size) {
  return fmt::format("{} of {}", counted(groups.value_or(Workgroups{}).value, "group"), local_size);
}

std::string own_launch_text(const KernelRow& row) {
  return row.global_size.empty()  ? "all further launches"
         : row.local_size.empty() ? row.global_size + " work-items, in the driver's groups"
                                  : groups_text(row.groups, row.local_size);
}

// With the name of its file, where that tells it from another of the same name.
std::string kernel_label(const KernelRow& row) {
  return row.file.empty() ? row.kernel : std::filesystem::path{row.file}.stem().string();
}

std::string gain_text(double gain) {
  return fmt::format("{:.2f} times", gain);
}

// Each with its heaviest row first.
std::map<DeviceKey, std::vector<KernelRow>> by_device(std::span<const KernelRow> rows) {
  std::map<DeviceKey, std::vector<KernelRow>> devices;
  for (const KernelRow& row : rows)
    devices[row.stamp.source()].push_back(row);
  for (auto& [device, its_rows] : devices)
    std::ranges::stable_sort(its_rows, std::greater{}, &KernelRow::time);
  return devices;
}

// Each device's heaviest, and any other on which there is something to say.
std::vector<KernelRow> shown_rows(std::span<const KernelRow> rows) {
  std::vector<KernelRow> shown;
  for (const auto& [device, its_rows] : by_device(rows))
    for (std::size_t rank = 0; const KernelRow& row : its_rows)
      if (rank++ < most_lines || !row.note.empty() || !row.file.empty())
        shown.push_back(row);
  return shown;
}

Table launches_table(std::span<const KernelRow> rows) {
  Table table{{{"kernel", Align::left},
               {"device", Align::left},
               {"calls"},
               {"launch"},
               {"time"},
               {"share"},
               {"gain"}}};
  const Seconds total = device_time(rows);
  const bool one_device = std::ranges::all_of(
      rows, [&](const KernelRow& row) { return row.stamp.source() == rows.front().stamp.source(); });
  for (const KernelRow& row : shown_rows(rows))
    table.rows.push_back(
        {kernel_label(row), one_device ? "" : row.stamp.source().device, row.calls.value_or(0),
         own_launch_text(row), row.seconds ? TableCell{row.time()} : "unknown",
         row.seconds ? TableCell{Share{row.time() / total}} : "",
         row.gain()
             ? gain_text(row.gain().value_or(1)) + (row.holds_for == HoldsFor::if_folded ? ", if folded" : "")
             : ""});
  return table;
}

std::string overview_of(std::span<const KernelRow> rows, std::size_t shown) {
  std::set<std::string> devices;
  std::uint64_t calls = 0;
  for (const KernelRow& row : rows) {
    devices.insert(row.stamp.source().device);
    calls += row.calls.value_or(0);
  }
  const std::size_t hidden = rows.size() - shown;
  return fmt::format("{}: {} of kernels took {}{}", listed({devices.begin(), devices.end()}),
                     counted(calls, "call"), describe(device_time(rows)),
                     hidden > 0 ? fmt::format("; the CSV has {} more", counted(hidden, "row")) : "");
}

std::string timing_text(const KernelRow& row, Seconds time) {
  // Under a page, a rate says only what a launch costs.
  const Bytes bytes = row.estimated_bytes.value_or(Bytes{});
  if (bytes < KiB * 4)
    return describe(time);
  const double rounded = number_from<double>(fmt::format("{:.3g}", (bytes / time).value)).value_or(0);
  return fmt::format("{} ({}{:g} GB/s)", describe(time), row.flags.has(Flag::counted) ? "" : "an estimated ",
                     rounded);
}

std::string finding_on(const KernelRow& row) {
  constexpr double unlike = 2;
  std::string text = kernel_label(row) + ":";
  if (const auto time = row.replay_seconds)
    text += fmt::format(" as launched, {}.", timing_text(row, *time));
  if (const auto time = row.best_seconds)
    text += fmt::format(" With {}, {}: {} as fast.", groups_text(row.best_groups, row.best_local_size),
                        timing_text(row, *time), gain_text(row.gain().value_or(1)));
  text += " " + row.note;
  if (const Seconds mean = row.time() / static_cast<double>(row.calls.value_or(1));
      row.gain() && (mean * unlike < row.replay_seconds || mean / unlike > row.replay_seconds))
    text += fmt::format(" In the program these calls took {} on average, so their gain may differ.",
                        describe(mean));
  return text;
}

std::vector<std::string> findings_on(std::span<const KernelRow> rows) {
  std::vector<std::string> findings;
  for (const KernelRow& row : rows)
    if (!row.note.empty())
      findings.push_back(finding_on(row));
  const Seconds before = device_time(rows);
  if (const Seconds after = time_after(rows); after < before) {
    findings.push_back(
        fmt::format("The whole program: if each call with those launches gains as much, its kernels take {} "
                    "in place of {}: {} as fast. Transfers and the host's own time do not change.{}",
                    describe(after), describe(before), gain_text(before / after),
                    std::ranges::count(rows, HoldsFor::if_folded, &KernelRow::holds_for) > 0
                        ? " This leaves out the gains that change results."
                        : ""));
  }
  if (std::ranges::any_of(rows, [](const KernelRow& row) { return row.gain() && !row.holds_for; }))
    findings.emplace_back(
        "Each launch was checked for the captured arguments, on this device. Other sizes and values may "
        "need another launch, so test the program after the change.");
  return findings;
}

Panel device_panel(std::span<const KernelRow> rows) {
  Bars bars{{.label = "Device time", .notation = Notation::seconds},
            {"Time needed", "Saved by the best launch"}};
  for (const KernelRow& row : rows.first(std::min(rows.size(), most_lines / 2))) {
    Bar& bar = bars.bars.emplace_back(Bar{fmt::format("{}, {}", kernel_label(row), own_launch_text(row)),
                                          {{0, (row.time() - time_saved(row)).count()}},
                                          describe(row.time())});
    if (sure_gain(row) > 1)
      bar.segments.push_back({1, time_saved(row).count()});
  }
  return {.title = overview_of(rows, bars.bars.size()), .content = bars};
}

}  // namespace

std::string capture_text(std::span<const KernelRow> rows) {
  const Table table = launches_table(rows);
  const std::string text = wrapped(overview_of(rows, table.rows.size())) + "\n" + table_text(table);
  const std::vector<std::string> findings = findings_on(rows);
  return text + (findings.empty() ? "" : "\n") + bullets_text(findings);
}

Json capture_json(std::span<const KernelRow> rows) {
  Json list = Json::array();
  for (const KernelRow& row : rows) {
    list.push_back(source_json(row.stamp.source()));
    list.back().update({{"kernel", row.kernel},
                        {"calls", value_json(row.calls)},
                        {"seconds", value_json(row.seconds)},
                        {"workgroups", value_json(row.groups)},
                        {"workgroup_size", value_json(row.group_size)},
                        {"file", row.file},
                        {"best_workgroups", value_json(row.best_groups)},
                        {"best_local_size", row.best_local_size},
                        {"gain", row.gain() ? Json(*row.gain()) : Json{}},
                        {"holds_for", row.holds_for ? Json(name(*row.holds_for)) : Json{}},
                        {"bytes", value_json(row.estimated_bytes)},
                        {"flags", flag_names(row.flags)},
                        {"replay_seconds", value_json(row.replay_seconds)},
                        {"best_seconds", value_json(row.best_seconds)},
                        {"note", row.note}});
  }
  return list;
}

Figure capture_figure(std::span<const KernelRow> rows) {
  Figure figure{.title = "Where the kernels' time goes", .columns = 1, .width = PanelWidth::page};
  for (const auto& [device, its_rows] : by_device(rows))
    figure.panels.push_back(device_panel(its_rows));
  return figure;
}

Section capture_section(std::span<const KernelRow> rows) {
  Html body = bullet_list(findings_on(rows));
  body += html_table(launches_table(rows));
  if (device_time(rows) > Seconds{})
    body += inline_figure(capture_figure(rows));
  return {"The program's kernels", body};
}

}  // namespace clsweep::capture
