#pragma once
// Several devices in one table and a few sentences. They hold the files' own text: escape them.

#include "views/text/summary.hpp"

namespace clsweep {

// Of a scan over array sizes.
enum class Steps { if_alone, always };

// A row for each of the device's curves.
Table series_table(const DeviceSummary& device);

// A row for each device and series, like ones together.
Table standings_table(std::span<const DeviceSummary> devices, Steps steps = Steps::if_alone);

// The fastest and the leanest launch of each search by `tune`, each with its own variant.
Table tuned_table(std::span<const DeviceSummary> devices);

// What standings_of finds.
std::vector<std::string> standings_sentences(SeriesSpan series);

enum class TableFormat { csv, markdown, latex };
constexpr auto names_of(TableFormat) {
  return std::to_array<std::string_view>({"csv", "markdown", "latex"});
}

// The standings or, of searches alone, their winners. It warns of what the table cannot show.
std::string exported_table(const Findings& findings, TableFormat format);

// For the terminal, with each device's cautions.
std::string standings_text(const Findings& findings, std::span<const DeviceSummary> devices);

}  // namespace clsweep
