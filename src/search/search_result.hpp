#pragma once
// What one search found, and how it ended.

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "analysis/findings/diagnose.hpp"
#include "point/measurement.hpp"

namespace clsweep {

// What sets one search apart from another.
struct TuningProblem {
  ElementType type = ElementType::float32;
  Bytes array;
  std::string kernel;
  bool whole_reduction = false;  // A first pass alone is no rival of one.
  Stride stride{1};
  Elements offset;
  friend auto operator<=>(const TuningProblem&, const TuningProblem&) = default;
};

inline TuningProblem problem_of(const Variant& variant, Bytes array) {
  return {variant.type,   array,         variant.kernel, variant.finish != Finish::none,
          variant.stride, variant.offset};
}

// How the search for one of the two winners ended.
enum class SearchEnd {
  complete,
  out_of_budget,     // A better launch may exist.
  none_leaner_held,  // No leaner launch reached the threshold twice, so the leanest is the fastest.
  nothing_ran,       // No launch works, so there is no winner.
};

struct TriedLaunch {
  Measurement latest;   // The last is the most careful.
  bool passed = false;  // At some time it was ok.
  bool failed = false;  // At some time it was wrong or failed. A skipped launch has neither.
};

// It covers the rows of a resumed run too. Those measurements are as Journal::earlier has them.
struct SearchResult {
  TuningProblem problem;
  // Both or neither. They were measured afresh and together, and are flagged `fastest` and `leanest`.
  std::optional<Measurement> fastest;
  std::optional<Measurement> leanest;
  SearchEnd fastest_end = SearchEnd::nothing_ran;
  SearchEnd leanest_end = SearchEnd::nothing_ran;
  std::optional<TriedLaunch> captured;  // The launch of a captured kernel's program. It is in `tried` too.
  std::map<Point, TriedLaunch> tried;
  std::optional<DiagnosedLaunch> diagnosed;  // The fastest of a user's kernel, unless the search was brief.

  // Takes in a measurement that was, or is being, written as a row.
  void add(const Measurement& measurement, bool is_captured_launch);
};

// A winner's row keeps how its search ended in its note. These two write and read it. `winner` is the flag.
Measurement as_winner(Measurement measurement, Flag winner, SearchEnd end, std::size_t launches);
SearchEnd recorded_end(const Measurement& winner);

}  // namespace clsweep
