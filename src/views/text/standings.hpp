#pragma once
// Several devices in one table and a few sentences. They hold the files' own text: escape them.

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analysis/findings/standings.hpp"
#include "views/text/summary.hpp"

namespace clsweep {

// Of a scan over array sizes.
enum class Steps { if_alone, always };

// The device's curves, or the series that are only steps of a curve over array sizes.
enum class Scanned { no, yes };
SeriesList sweeps_of(const DeviceFindings& device, Scanned scanned);

inline constexpr std::string_view variants_caption =
    "Each variant against its own peak (a work-item is a thread)";

// Under that table, where it has such a verdict.
std::string rise_note(std::span<const DeviceSummary> devices);

// A row for each of the device's curves.
Table series_table(const DeviceSummary& device);

// A row for each device and series, like ones together.
Table standings_table(std::span<const DeviceSummary> devices, Steps steps = Steps::if_alone);

// The winners of `tune`, each table with its title. A search over lengths has a table of its own.
std::vector<std::pair<std::string, Table>> winner_tables(std::span<const DeviceSummary> devices);

// One for each kernel that devices share.
std::vector<std::string> standings_sentences(const Standings& standings, const Labels& labels);

// Who is faster at equal work-items.
std::vector<std::string> lead_sentences(const Standings& standings, const Labels& labels);

Table equal_groups_table(const Standings& standings, const Labels& labels);
inline constexpr std::string_view equal_groups_caption =
    "GB/s with equally many workgroups: each device's best launch in its sweep, and by how much the fastest "
    "leads. A deep variant, such as 'float4 x32', counts only where each device ran one.";

enum class TableFormat { csv, markdown, latex };
constexpr auto names_of(TableFormat) {
  return std::to_array<std::string_view>({"csv", "markdown", "latex"});
}

// The standings or, of searches alone, their winners. It warns of what the table cannot show.
std::string exported_table(const Findings& findings, TableFormat format);

// For the terminal, with each device's cautions.
std::string standings_text(const Findings& findings, std::span<const DeviceSummary> devices);

}  // namespace clsweep
