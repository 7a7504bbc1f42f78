#pragma once
// What `analyze` adds to the summary of a sweep, in parts that a page can use too. They hold the files' own
// text: escape them. Each takes series in the order of group_series.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyze/series.hpp"
#include "present/table.hpp"

namespace clsweep::present {

// For each group size: its own peak, and the fewest groups that reach the threshold.
Table sizes_table(std::span<const analyze::Series> of_one_device, Share threshold);
// The point below each knee, the cliffs, whether equal work-items give equal bandwidth, and Little's law.
std::vector<std::string> shape_sentences(std::span<const analyze::Series> of_one_device, Share threshold);

// What each series needs for 50%, 90% and 95% of its own peak, in total and per compute unit.
Table needs_table(std::span<const analyze::Series> series);
// Which device is faster at equal workgroups and at equal work-items, and where they cross.
std::vector<std::string> duel_sentences(std::span<const analyze::Series> series);
Table target_table(std::span<const analyze::Series> series, Gbps target);

// All that `analyze` prints.
std::string analysis_text(std::span<const Row> rows, Share threshold, std::optional<Gbps> target);

}  // namespace clsweep::present
