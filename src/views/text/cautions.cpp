#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <tuple>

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

constexpr std::array<std::pair<Flag, std::string_view>, 8> flag_meanings{
    {{Flag::cached,
      "the arrays may fit in a cache, so these figures are not memory bandwidth. Use a larger --size."},
     {Flag::above_pin,
      "faster than the memory's pins allow, so a cache served the data, or the timer or the pin bandwidth is "
      "off."},
     {Flag::unchecked,
      "nothing verified one of the kernel's outputs. Partial results need a 'fold'; the CSV's note gives any "
      "other cause."},
     {Flag::self_checked,
      "they agree with one trusted launch, so an error that all launches share would pass."},
     {Flag::estimated, "the bytes are an estimate, so the times are exact but the GB/s are not."},
     {Flag::overcounted,
      "more bytes are counted than the kernel seems to move, so these figures may be far too high. The CSV's "
      "note says why."},
     {Flag::throttled, "the device lowered its clocks, for power or heat, so these figures may be low."},
     {Flag::noisy, "the samples disagreed, so the interval is wide. Stop other work, or raise --samples."}}};

std::string reasons_text(const RowList& rows, Status status, const Labels& labels) {
  struct Reason {
    const Row* example = nullptr;
    std::size_t count = 0;
  };
  const auto place = [](const Row& row) { return std::tuple{row.work(), row.launch}; };
  std::map<std::string_view, Reason> by_note;
  for (const Row* row : rows) {
    if (row->status != status)
      continue;
    Reason& reason = by_note[row->note()];
    if (reason.count++ == 0 || place(*row) < place(*reason.example))
      reason.example = row;
  }
  std::vector<Reason> reasons;
  reasons.reserve(by_note.size());
  for (const auto& entry : by_note)
    reasons.push_back(entry.second);
  std::ranges::stable_sort(reasons, std::greater{}, &Reason::count);

  std::vector<std::string> parts;
  for (const Reason& reason : std::span{reasons}.first(std::min(reasons.size(), most_reasons_shown))) {
    const Row& row = *reason.example;
    parts.push_back(
        fmt::format("{} ({}, {}{})", row.note().empty() ? "no reason given" : clipped(row.note()),
                    labels.work(row.work()), launch_text(row.launch),
                    reason.count > 1 ? fmt::format(", and {} more", with_commas(reason.count - 1)) : ""));
  }
  if (reasons.size() > most_reasons_shown)
    parts.push_back(fmt::format("and {} in the CSV's note column",
                                counted(reasons.size() - most_reasons_shown, "other reason")));
  return join(parts, "; ");
}

std::optional<std::string> tally(const RowList& rows, const std::function<bool(const Row*)>& applies) {
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(rows, applies));
  if (count == 0)
    return std::nullopt;
  return fmt::format("{} of {}", with_commas(count), counted(rows.size(), "point"));
}

std::vector<std::string> flag_cautions(const RowList& rows, std::initializer_list<Flag> passed_over) {
  std::vector<std::string> cautions;
  for (const auto& meaning : flag_meanings)
    if (std::ranges::count(passed_over, meaning.first) == 0)
      if (const auto some = tally(rows, [&](const Row* row) { return row->flags.has(meaning.first); }))
        cautions.push_back(fmt::format("{} flagged {}: {}", *some, name(meaning.first), meaning.second));
  return cautions;
}

}  // namespace

std::vector<std::string> doubts_about(const RowList& rows) {
  return flag_cautions(rows, {Flag::cached, Flag::self_checked, Flag::noisy});
}

std::vector<std::string> timing_sentences(SeriesSpan series) {
  std::set<std::string> sentences;
  for (const Series& one : series)
    if (one.work.finish == name(Finish::atomic) && (one.work.kernel == "sum" || one.work.kernel == "dot") &&
        (one.kind == SeriesKind::curve || has_flag(one, Flag::fastest)))
      sentences.emplace(
          "The atomic finish adds in any order, so its last bits may differ from run to run. Those of the "
          "others "
          "do not: --finish launch,last-group,host.");
  for (const Series& one : series)
    if (one.work.method == name(Method::queued))
      sentences.emplace(
          "Queued figures are those of a call in a row of calls, each on fresh data, by the host's clock. "
          "The result stays on the device, unless the host finishes it; --timing waited waits for each.");
    else if (one.work.method == name(Method::waited))
      sentences.emplace(
          "Waited figures are those of a call on fresh data until the host has its result, by the host's "
          "clock. Calls in a row take less: --timing queued.");
    else if (is_finished(one.work))
      sentences.emplace(
          "Whole reductions timed by events run from the first launch's start to the last one's end, with "
          "the gap between them. Short calls in a row can take half of that: --finish without --second-pass "
          "or --timing gives their time.");
  return {sentences.begin(), sentences.end()};
}

std::vector<std::string> cautions_about(const RowList& rows, const Labels& labels) {
  std::vector<std::string> cautions;
  for (const auto& phrase : status_phrases)
    if (const auto some = tally(rows, [&](const Row* row) { return row->status == phrase.first; }))
      cautions.push_back(
          fmt::format("{} {}: {}.", *some, phrase.second, reasons_text(rows, phrase.first, labels)));
  std::ranges::move(flag_cautions(rows, {}), std::back_inserter(cautions));
  if (const auto some = tally(rows, [](const Row* row) {
        return row->bandwidth && row->detail->timer == Timer::host && call_method(row->work()).empty();
      }))
    cautions.push_back(fmt::format(
        "{} timed by the host clock (timer=host), because the driver's event times disagreed with it.",
        *some));
  return cautions;
}

}  // namespace clsweep
