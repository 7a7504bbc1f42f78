#include "analysis/findings/cautions.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

namespace clsweep {

RowCounts count_rows(const RowList& rows) {
  RowCounts counts{rows.size()};
  const auto place = [](const Row* row) { return std::tie(row->work(), row->launch); };
  std::map<std::string_view, ByName<Status, SharedNote>> by_note;
  for (const Row* row : rows) {
    ++counts.by_status[row->status];
    for (const Flag flag : values_of<Flag>()) {
      counts.flagged[flag] += row->flags.has(flag) ? 1U : 0U;
      if (row->flags.has(flag) && counts.noted[flag] == nullptr && !row->note().empty())
        counts.noted[flag] = row;
    }
    if (row->status == Status::ok) {
      counts.host_timed += row->detail->timer == Timer::host && call_method(row->work()).empty() ? 1U : 0U;
      continue;
    }
    SharedNote& note = by_note[row->note()][row->status];
    note.example = note.count == 0 || place(row) < place(note.example) ? row : note.example;
    ++note.count;
  }
  for (const Status status : values_of<Status>()) {
    for (const auto& [text, notes] : by_note)
      if (notes[status].count > 0)
        counts.notes[status].push_back(notes[status]);
    std::ranges::stable_sort(counts.notes[status], std::greater{}, &SharedNote::count);
  }
  return counts;
}

std::set<TimingNote> timing_notes(const SeriesList& series) {
  std::set<TimingNote> notes;
  for (const Series* one : series) {
    const WorkKey& work = one->work;
    if (work.finish == name(Finish::atomic) && (work.kernel == "sum" || work.kernel == "dot") &&
        (one->kind == SeriesKind::sweep || has_flag(*one, Flag::fastest)))
      notes.insert(TimingNote::unordered_atomics);
    if (!call_method(work).empty())
      notes.insert(work.method == name(Method::queued) ? TimingNote::queued : TimingNote::waited);
    else if (is_finished(work))
      notes.insert(TimingNote::whole_by_events);
  }
  return notes;
}

}  // namespace clsweep
