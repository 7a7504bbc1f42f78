#pragma once

// All that a set of rows says, computed once. Terminal, JSON, figure and page only format it.

#include "analysis/curve/best.hpp"
#include "analysis/findings/cautions.hpp"
#include "analysis/findings/limits.hpp"

namespace clsweep {

// The best of a family of series. Figures from a cache count only if there are no others.
struct Highlights {
  SeriesSpan family;
  Pick fastest;
  Pick leanest;  // The fewest workgroups, or else work-items, that reach the threshold's share of `fastest`.
  bool from_search;  // Both are winners that `tune` measured again, under its own threshold.
  // Unless the figures are too steady to matter: their scatter, and the leanest launches that may, and that
  // surely do, reach that share.
  struct Doubt {
    Share scatter;
    Measured from;
    std::optional<Measured> to;
  };
  std::optional<Doubt> doubt;
  std::optional<Pick> fewest_work_items;  // Of a search: of the samples that reached the threshold.

  // Where only the group's shape varies, and several were tried.
  [[nodiscard]] std::optional<Measured> slowest_shape() const;
};

struct DeviceFindings {
  Share threshold;
  RowList rows;  // Those that are not ok too; never empty.
  SeriesSpan series;
  std::vector<Highlights> swept;  // One for each family; where a search has winners, of the sweep beside it.
  std::vector<Highlights> tuned;  // One for each search that has winners.
  std::vector<SizeCurve> size_curves;
  std::vector<Explanation> explanations;  // One for each series.

  RowCounts counts;
  std::set<TimingNote> timing;
  const Series* uneven_runs = nullptr;  // The series whose runs differ most, if by more than the tolerance.

  // The row that made a search's pick the winner of this title.
  [[nodiscard]] const Row& row_of(const Pick& winner, Flag title) const;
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
