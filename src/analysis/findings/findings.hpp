#pragma once

// All that a set of rows says, computed once. Terminal, JSON, figure and page only format it.

#include <map>

#include "analysis/curve/best.hpp"
#include "analysis/findings/cautions.hpp"
#include "analysis/findings/headline.hpp"
#include "analysis/findings/limits.hpp"

namespace clsweep {

// What `tune` measured again, under its own threshold.
struct SearchWinners {
  SeriesSpan family;
  Pick fastest;
  Pick leanest;
  std::optional<Pick> fewest_work_items;  // Of the samples that reached the threshold.
};

// What a row was measured for. A scan has a few launches at each of many array sizes.
enum class RowPurpose { curve, scan, search };

struct DeviceFindings {
  Share threshold;
  RowList rows;  // Those that are not ok too; never empty.
  SeriesSpan series;
  std::vector<Headline> headlines;
  std::vector<SearchWinners> tuned;  // One for each search that has winners.
  std::vector<SizeCurve> size_curves;
  std::vector<Explanation> explanations;  // One for each series.

  RowCounts counts;
  std::set<TimingNote> timing;
  const Series* uneven_runs = nullptr;  // The series whose runs differ most, if by more than the tolerance.

  // The row that made a search's pick the winner of this title.
  [[nodiscard]] const Row& row_of(const Pick& winner, Flag title) const;
  // Only those that have rows.
  [[nodiscard]] std::map<RowPurpose, RowList> rows_by_purpose() const;
  // `one` is an element of `series`, and no copy.
  [[nodiscard]] const Explanation& explanation_of(const Series& one) const {
    return explanations.at(static_cast<std::size_t>(&one - series.data()));
  }

  [[nodiscard]] const DeviceKey& source() const { return rows.front()->source(); }
};

// It points into the rows, and its parts into each other.
struct Findings {
  Findings(const RowList& rows, Share of_peak);
  Findings(const Findings&) = delete;
  Findings& operator=(const Findings&) = delete;

  Share threshold;
  std::vector<Series> drawn;
  std::vector<Series> series;  // Those of them that are proven.
  std::vector<DeviceFindings> devices;
};

}  // namespace clsweep
