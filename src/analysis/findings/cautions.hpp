#pragma once

// What a reader must know of some rows before trusting their figures.

#include <set>
#include <vector>

#include "analysis/curve/series.hpp"

namespace clsweep {

// Rows of one status that give the same note.
struct SharedNote {
  const Row* example = nullptr;
  std::size_t count = 0;
};

struct RowCounts {
  std::size_t all = 0;
  ByName<Status, std::size_t> by_status;
  ByName<Status, std::vector<SharedNote>> notes;  // Of the rows that are not ok; the commonest first.
  ByName<Flag, std::size_t> flagged;
  ByName<Flag, const Row*> noted;  // The first row with the flag that has a note, if any has.
  std::size_t host_timed = 0;      // In place of events that disagreed with the host's clock.
};

RowCounts count_rows(const RowList& rows);

// Ways of timing or finishing whose figures are easily misread.
enum class TimingNote { queued, unordered_atomics, waited, whole_by_events };
constexpr auto names_of(TimingNote) {
  return std::to_array<std::string_view>({"queued", "unordered_atomics", "waited", "whole_by_events"});
}

std::set<TimingNote> timing_notes(const SeriesList& series);

}  // namespace clsweep
