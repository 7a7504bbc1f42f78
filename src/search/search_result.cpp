#include "search/search_result.hpp"

#include <string_view>

#include <fmt/format.h>

namespace clsweep {
namespace {

// Released files hold these, so they are part of the format.
constexpr std::string_view out_of_budget_mark = "one may exist; raise --budget";
constexpr std::string_view none_leaner_mark =
    "no leaner launch reached the threshold twice; this repeats the fastest row";

}  // namespace

void SearchResult::add(const Measurement& measurement, bool is_captured_launch) {
  TriedLaunch& launch = tried[measurement.point];
  launch.latest = measurement;
  launch.passed |= measurement.status == Status::ok;
  launch.failed |= measurement.status == Status::wrong || measurement.status == Status::failed;
  if (is_captured_launch)
    captured = launch;
}

Measurement as_winner(Measurement measurement, Flag winner, SearchEnd end, std::size_t launches) {
  measurement.flags.set(winner);
  if (end != SearchEnd::complete && !measurement.note.empty())
    measurement.note += "; ";
  if (end == SearchEnd::out_of_budget)
    measurement.note += fmt::format("the budget ran out after {} {}, so a {} {}", launches,
                                    launches == 1 ? "launch" : "launches",
                                    winner == Flag::fastest ? "faster" : "leaner", out_of_budget_mark);
  if (end == SearchEnd::none_leaner_held)
    measurement.note += none_leaner_mark;
  return measurement;
}

SearchEnd recorded_end(const Measurement& winner) {
  if (winner.note.ends_with(out_of_budget_mark))
    return SearchEnd::out_of_budget;
  return winner.note.ends_with(none_leaner_mark) ? SearchEnd::none_leaner_held : SearchEnd::complete;
}

}  // namespace clsweep
