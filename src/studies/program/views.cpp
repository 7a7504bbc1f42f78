#include "studies/program/views.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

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

Seconds as_replayed(const KernelRow& row) {
  return row.replay_seconds.value() * static_cast<double>(row.calls.value_or(1));
}

// A call can take longer in the program than in the replay, as on fresh pages, and no launch saves that part.
// A shorter call saves no larger a share.
Seconds time_saved(const KernelRow& row) {
  if (!row.replay_seconds || !row.best_seconds)
    return {};
  constexpr double alike = 1.05;  // One launch differs by as much from one process to another.
  return (row.time() > as_replayed(row) * alike ? as_replayed(row) : row.time()) *
         (1 - *row.best_seconds / *row.replay_seconds);
}

// To be expected in the program. With no times from there, it is the replay's.
double expected_gain(const KernelRow& row) {
  return row.seconds ? row.time() / (row.time() - time_saved(row)) : row.gain().value_or(1);
}

// A change to the program's results counts for nothing until the user has judged it.
Seconds time_after(std::span<const KernelRow> rows) {
  Seconds total{};
  for (const KernelRow& row : rows)
    total += row.time() - (row.holds_for == HoldsFor::if_folded ? Seconds{} : time_saved(row));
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

// The rows of one kernel function, the heaviest first.
struct ListedKernel {
  std::string label;  // No other kernel of its device has it.
  std::vector<KernelRow> rows;

  [[nodiscard]] Seconds time() const { return device_time(rows); }
  [[nodiscard]] std::string launches_text() const {
    return rows.size() == 1 ? own_launch_text(rows.front()) : counted(rows.size(), "launch size");
  }
};

std::uint64_t calls_in(std::span<const KernelRow> rows) {
  std::uint64_t calls = 0;
  for (const KernelRow& row : rows)
    calls += row.calls.value_or(0);
  return calls;
}

std::string gain_text(double gain) {
  return fmt::format("{:.2f} times", gain);
}

// Each with its heaviest kernel first. A kernel goes by the name of its file; with none, kernels of one name
// are told apart by their build.
std::map<DeviceKey, std::vector<ListedKernel>> by_device(std::span<const KernelRow> rows) {
  std::map<std::pair<DeviceKey, std::string>, std::map<std::string, std::vector<KernelRow>>> names;
  for (const KernelRow& row : rows)
    names[{row.stamp.source(), row.kernel}][row.build].push_back(row);
  std::map<DeviceKey, std::vector<ListedKernel>> devices;
  for (auto& [name, builds] : names) {
    for (auto& [build, its_rows] : builds) {
      std::ranges::stable_sort(its_rows, std::greater{}, &KernelRow::time);
      const auto saved =
          std::ranges::find_if(its_rows, [](const KernelRow& row) { return !row.file.empty(); });
      std::string label = saved != its_rows.end() ? std::filesystem::path{saved->file}.stem().string()
                          : builds.size() > 1     ? fmt::format("{} ({})", name.second, build)
                                                  : name.second;
      devices[name.first].push_back({std::move(label), std::move(its_rows)});
    }
  }
  for (auto& [device, kernels] : devices)
    std::ranges::stable_sort(kernels, std::greater{}, &ListedKernel::time);
  return devices;
}

bool has_news(const KernelRow& row) {
  return !row.note.empty() || !row.file.empty();
}

// Each device's heaviest, and any other on which there is something to say.
std::vector<ListedKernel> shown_kernels(std::span<const KernelRow> rows) {
  std::vector<ListedKernel> shown;
  for (const auto& [device, kernels] : by_device(rows))
    for (std::size_t rank = 0; const ListedKernel& kernel : kernels)
      if (rank++ < most_lines || std::ranges::any_of(kernel.rows, has_news))
        shown.push_back(kernel);
  return shown;
}

// A line for each kernel, and under one with several launches a line for each of the heaviest.
Table launches_table(std::span<const KernelRow> rows) {
  constexpr std::size_t most_launches = 3;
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
  const auto add_line = [&](const std::string& label, const std::string& launch,
                            std::span<const KernelRow> part) {
    const KernelRow& row = part.front();
    const Seconds time = device_time(part);
    table.rows.push_back(
        {label, one_device ? "" : row.stamp.source().device, calls_in(part), launch,
         time > Seconds{} ? TableCell{time} : "unknown",
         time > Seconds{} ? TableCell{Share{time / total}} : "",
         part.size() == 1 && row.gain()
             ? gain_text(expected_gain(row)) + (row.holds_for == HoldsFor::if_folded ? ", if folded" : "")
             : ""});
  };
  for (const ListedKernel& kernel : shown_kernels(rows)) {
    add_line(kernel.label, kernel.launches_text(), kernel.rows);
    for (std::size_t rank = 0; const KernelRow& row : kernel.rows)
      if (kernel.rows.size() > 1 && (rank++ < most_launches || has_news(row)))
        add_line("  of which", own_launch_text(row), {&row, 1});
  }
  return table;
}

std::string overview_of(std::span<const KernelRow> rows, std::size_t hidden_kernels) {
  std::set<std::string> devices;
  for (const KernelRow& row : rows)
    devices.insert(row.stamp.source().device);
  const Seconds time = device_time(rows);
  return fmt::format(
      "{}: {} of kernels took {}{}", listed({devices.begin(), devices.end()}),
      counted(calls_in(rows), "call"), time > Seconds{} ? describe(time) : "an unknown time",
      hidden_kernels > 0 ? fmt::format("; the CSV has {} more", counted(hidden_kernels, "kernel")) : "");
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

std::string finding_on(const std::string& label, const KernelRow& row) {
  constexpr double unlike = 2;
  std::string text = label + ":";
  if (const auto time = row.replay_seconds)
    text += fmt::format(" as launched, {}.", timing_text(row, *time));
  if (const auto time = row.best_seconds)
    text += fmt::format(" With {}, {}: {} as fast.", groups_text(row.best_groups, row.best_local_size),
                        timing_text(row, *time), gain_text(row.gain().value_or(1)));
  text += " " + row.note;
  if (!row.gain() || !row.seconds)
    return text;
  const Seconds mean = row.time() / static_cast<double>(row.calls.value_or(1));
  if (expected_gain(row) < row.gain().value_or(1) * 0.95)
    text += fmt::format(
        " That gain is the replay's. In the program {} took {}, which is {} more than in the replay, as with "
        "the driver's "
        "start-up or fresh pages. Another launch may save none of that part, so the table has the cautious "
        "figure, {}.",
        counted(row.calls.value_or(1), "call"), describe(row.time()), describe(row.time() - as_replayed(row)),
        gain_text(expected_gain(row)));
  else if (mean * unlike < row.replay_seconds)
    text += fmt::format(" In the program these calls took {} on average, so their gain may differ.",
                        describe(mean));
  return text;
}

std::vector<std::string> findings_on(std::span<const KernelRow> rows) {
  std::vector<std::string> findings;
  for (const ListedKernel& kernel : shown_kernels(rows))
    for (const KernelRow& row : kernel.rows)
      if (!row.note.empty())
        findings.push_back(finding_on(kernel.label, row));
  const Seconds before = device_time(rows);
  if (const Seconds after = time_after(rows); after < before) {
    findings.push_back(
        fmt::format("The whole program: if each call with those launches saves as much, its kernels take {} "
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

Panel device_panel(std::span<const ListedKernel> kernels) {
  Bars bars{{.label = "Device time", .notation = Notation::seconds},
            {"Time needed", "Saved by the best launch"}};
  std::vector<KernelRow> rows;
  for (const ListedKernel& kernel : kernels) {
    rows.insert(rows.end(), kernel.rows.begin(), kernel.rows.end());
    if (bars.bars.size() == most_lines / 2)
      continue;
    const Seconds needed = time_after(kernel.rows);
    Bar& bar = bars.bars.emplace_back(Bar{fmt::format("{}, {}", kernel.label, kernel.launches_text()),
                                          {{0, needed.count()}},
                                          describe(kernel.time())});
    if (needed < kernel.time())
      bar.segments.push_back({1, (kernel.time() - needed).count()});
  }
  return {.title = overview_of(rows, kernels.size() - bars.bars.size()), .content = bars};
}

}  // namespace

std::string capture_text(std::span<const KernelRow> rows) {
  std::size_t kernels = 0;
  for (const auto& [device, its_kernels] : by_device(rows))
    kernels += its_kernels.size();
  const std::string text = wrapped(overview_of(rows, kernels - shown_kernels(rows).size())) + "\n" +
                           table_text(launches_table(rows));
  const std::vector<std::string> findings = findings_on(rows);
  return text + (findings.empty() ? "" : "\n") + bullets_text(findings);
}

Json capture_json(std::span<const KernelRow> rows) {
  Json list = Json::array();
  for (const KernelRow& row : rows) {
    list.push_back(source_json(row.stamp.source()));
    list.back().update({{"kernel", row.kernel},
                        {"build", row.build},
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
  for (const auto& [device, kernels] : by_device(rows))
    figure.panels.push_back(device_panel(kernels));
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
