#include "files/upgrade.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "files/csv_table.hpp"

namespace clsweep {
namespace {

// The finish `launch` was a hint at first, and then both. True if it was among them.
bool drop_second_pass(std::string& hints) {
  constexpr std::string_view second_pass = "second-pass";
  if (hints.find(second_pass) == std::string::npos)
    return false;
  std::vector<std::string> words = split(hints, " ");
  const bool found = std::erase(words, second_pass) > 0;
  hints = join(words, " ");
  return found;
}

// Only its note said that a point had hung, as in "no answer within the --timeout of 500 ms".
std::optional<Seconds> timeout_in(std::string_view note) {
  constexpr std::string_view opening = "no answer within the --timeout of ";
  if (!note.starts_with(opening))
    return std::nullopt;
  const std::vector<std::string> words = split(note.substr(opening.size()), " ");
  const std::map<std::string, double> units{{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}};
  const auto amount = number_from<double>(words.front());
  const auto unit = units.find(words.back());
  return amount && unit != units.end() ? std::optional{Seconds{*amount * unit->second}} : std::nullopt;
}

std::size_t place_of(std::span<const std::string> header, std::string_view column) {
  return static_cast<std::size_t>(std::ranges::find(header, column) - header.begin());
}

}  // namespace

void upgrade_row(const ChangedCells& cells) {
  if (drop_second_pass(cells.hints))
    cells.finish = "launch";
  if (cells.finish.empty())
    cells.finish = "none";
  if (!cells.timeout)
    cells.timeout = timeout_in(cells.note);
}

// Releases add columns only after `note`.
bool is_released_header(std::span<const std::string> found, std::span<const std::string> header) {
  return place_of(found, "note") < found.size() && std::ranges::mismatch(found, header).in1 == found.end();
}

std::string upgraded_line(const CsvRecords& row, std::span<const std::string> found,
                          std::span<const std::string> header) {
  // Filling up a damaged row would hide the damage from the reader.
  if (row.cells().size() > found.size() || row.cells().size() <= place_of(found, "status") ||
      row.end() == RecordEnd::open_quote || row.end() == RecordEnd::stray_quote)
    return std::string{trimmed(row.text())} + "\n";
  std::vector<std::string> cells = texts_of(row.cells(), [](const CsvCell& cell) {
    return cell.quoted ? '"' + std::string{cell.text} + '"' : std::string{cell.text};
  });
  cells.resize(header.size());
  if (place_of(header, "finish") < header.size()) {
    const auto cell = [&](std::string_view column) -> std::string& {
      return cells.at(place_of(header, column));
    };
    std::optional<Seconds> timeout;
    upgrade_row({cell("hints"), cell("finish"), cell("note"), timeout});
    if (cell("timeout_seconds").empty())
      cell("timeout_seconds") = csv_cell(timeout);
    for (const auto& [column, plain] : {std::pair{"stride", "1"}, {"offset", "0"}})
      if (cell(column).empty())
        cell(column) = plain;
  }
  return join(cells, ",") + "\n";
}

void upgrade_options(Json& recorded, const DevicePlan& plan) {
  // A release that lacked an option ran with its default.
  for (const auto& [option, value] : plan.options)
    recorded.emplace(option, "default");

  std::vector<std::string> hint_sets = split(recorded.value("--hints", ""), ",");
  bool had_second_pass = false;
  for (std::string& hints : hint_sets)
    had_second_pass |= drop_second_pass(hints);
  if (had_second_pass) {
    recorded["--finish"] = "launch";
    recorded["--hints"] = join(hint_sets, ",");
    // `--hints none` and no --hints were recorded alike.
    if (hint_sets == std::vector<std::string>{""} && plan.options.contains("--hints") &&
        plan.options.at("--hints") == "default")
      recorded["--hints"] = "default";
  }

  for (const auto& [option, spelling] : plan.older_spellings)
    if (recorded.value(option, "") == spelling)
      recorded[option] = plan.options.at(option);
}

}  // namespace clsweep
