#pragma once
// What `analyze` adds to the summary of a sweep, in parts that a page can use too. They hold the files' own
// text: escape them. Each takes series in the order of group_series.

#include <optional>
#include <string>
#include <vector>

#include "curves/findings.hpp"
#include "render/table.hpp"

namespace clsweep {

// For each group size: its own peak, and the fewest groups that reach the threshold.
Table sizes_table(SeriesSpan of_one_device);
// The point below each knee, the cliffs, whether equal work-items give equal bandwidth, and Little's law.
std::vector<std::string> shape_sentences(SeriesSpan of_one_device);

// What each series needs for 50%, 90% and 95% of its own peak, in total and per compute unit.
Table needs_table(SeriesSpan series);
// Which device is faster at equal workgroups and at equal work-items, and where they cross.
std::vector<std::string> pair_sentences(SeriesSpan series);
Table target_table(SeriesSpan series, Gbps target);

// All that `analyze` prints.
std::string analysis_text(const Findings& findings, std::optional<Gbps> target);

}  // namespace clsweep
