#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "render/table.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_reasons_shown = 3;

constexpr std::array<std::pair<Status, std::string_view>, 3> status_phrases{
    {{Status::wrong, "gave a WRONG result"},
     {Status::failed, "failed with an error"},
     {Status::skipped, "skipped"}}};

constexpr std::array<std::pair<Flag, std::string_view>, 10> flag_meanings{
    {{Flag::racy,
      "one work-item writes a place that another uses, with nothing to order them, so results may differ "
      "from run to run. Unless that is meant, add a barrier or an atomic."},
     {Flag::unproven,
      "these launches were not shown to compute the same as the program's own, so none of them is advised or "
      "counts as a peak, however fast it is."},
     {Flag::cached,
      "the arrays may fit in a cache, so these figures are not memory bandwidth. Use a larger --size."},
     {Flag::above_pin,
      "faster than the memory's pins allow, so a cache served the data, or the timer or the pin bandwidth is "
      "off."},
     {Flag::unchecked,
      "one of the checks could not be made. Partial results need a 'fold'; the CSV's note gives any "
      "other cause."},
     {Flag::self_checked,
      "they agree with one trusted launch, so an error that all launches share would pass."},
     {Flag::estimated, "the bytes are an estimate, so the times are exact but the GB/s are not."},
     {Flag::overcounted,
      "more bytes are counted than the kernel seems to move, so these figures may be far too high. The CSV's "
      "note says why."},
     {Flag::throttled, "the device lowered its clocks, for power or heat, so these figures may be low."},
     {Flag::noisy, "the samples disagreed, so the interval is wide. Stop other work, or raise --samples."}}};

constexpr ByName<TimingNote, std::string_view> timing_meanings{
    {"Queued figures are those of a call in a row of calls, each on fresh data, by the host's clock. The "
     "result stays on the device, unless the host finishes it; --timing waited waits for each.",
     "The atomic finish adds in any order, so its last bits may differ from run to run. Those of the others "
     "do not: --finish launch,last-group,host.",
     "Waited figures are those of a call on fresh data until the host has its result, by the host's clock. "
     "Calls in a row take less: --timing queued.",
     "Whole reductions timed by events run from the first launch's start to the last one's end, with the gap "
     "between them. Short calls in a row can take half of that: --finish without --second-pass or --timing "
     "gives their time."}};

std::string notes_text(std::span<const SharedNote> notes, const Labels& labels) {
  auto parts = texts_of(notes.first(std::min(notes.size(), most_reasons_shown)), [&](const SharedNote& note) {
    const Row& row = *note.example;
    return fmt::format("{} ({}, {}{})", row.note().empty() ? "no reason given" : clipped(row.note()),
                       labels.work(row.work()), launch_text(row.launch),
                       note.count > 1 ? fmt::format(", and {} more", with_commas(note.count - 1)) : "");
  });
  if (notes.size() > most_reasons_shown)
    parts.push_back(fmt::format("and {} in the CSV's note column",
                                counted(notes.size() - most_reasons_shown, "other reason")));
  return join(parts, "; ");
}

std::string some_of(std::size_t some, const RowCounts& counts) {
  return fmt::format("{} of {}", with_commas(some), counted(counts.all, "point"));
}

void add_flag_cautions(const RowCounts& counts, std::vector<std::string>& cautions) {
  for (const auto& [flag, meaning] : flag_meanings) {
    if (counts.flagged[flag] == 0)
      continue;
    const Row* noted = flag == Flag::racy || flag == Flag::estimated ? counts.noted[flag] : nullptr;
    cautions.push_back(fmt::format(
        "{} flagged {}: {}{}", some_of(counts.flagged[flag], counts), name(flag), meaning,
        noted == nullptr
            ? ""
            : fmt::format(" Noted for {}: {}.", kernel_text(noted->work()), clipped(noted->note()))));
  }
}

}  // namespace

std::vector<std::string> doubts_about(RowCounts counts) {
  for (const Flag shown_anyway : {Flag::cached, Flag::self_checked, Flag::noisy})
    counts.flagged[shown_anyway] = 0;
  std::vector<std::string> doubts;
  add_flag_cautions(counts, doubts);
  return doubts;
}

std::vector<std::string> timing_sentences(const std::set<TimingNote>& notes, const RowCounts& counts) {
  auto sentences = texts_of(notes, [](TimingNote note) { return std::string{timing_meanings[note]}; });
  if (const std::size_t exact = counts.flagged[Flag::counted]; exact > 0)
    sentences.push_back(some_of(exact, counts) +
                        " flagged counted: clsweep watched the kernel run and counted the bytes that it "
                        "reads and writes, so the GB/s rest on no estimate.");
  return sentences;
}

std::string captured_text(const std::set<std::string>& notes) {
  std::vector<std::string> noted = texts_of(notes, clipped);
  std::erase(noted, "");
  return fmt::format("{}{}", captured_caution,
                     noted.empty() ? "" : fmt::format(" Its check noted: {}.", join(noted, "; ")));
}

std::vector<std::string> cautions_about(const RowList& rows) {
  const RowCounts counts = count_rows(rows);
  const Labels labels{rows};
  std::vector<std::string> cautions;
  for (const auto& [status, phrase] : status_phrases)
    if (counts.by_status[status] > 0)
      cautions.push_back(fmt::format("{} {}: {}.", some_of(counts.by_status[status], counts), phrase,
                                     notes_text(counts.notes[status], labels)));
  add_flag_cautions(counts, cautions);
  if (counts.host_timed > 0)
    cautions.push_back(
        some_of(counts.host_timed, counts) +
        " timed by the host clock (timer=host), because the driver's event times disagreed with it.");
  return cautions;
}

}  // namespace clsweep
