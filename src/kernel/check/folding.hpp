#pragma once
// Compares reductions whose partial results were formed in different orders.

#include "kernel/spec/kernel.hpp"

namespace clsweep {

// One launch's partial results, combined in every way, in more precision than any device has.
struct Folded {
  ByName<Fold, long double> results;
  std::uint64_t stored = 0;   // Those that are still poison do not count.
  std::uint64_t wrapped = 0;  // The sum of integers, as their type wraps.
  long double magnitudes = 0;
  long double squares = 0;
};

Folded fold_partials(std::string_view bytes, ElementType type);

// The most that rounding can cost a sum of `chain` additions one after another, as a share of that sum.
Share rounding_of(ElementType type, double chain);

// `chain` is the longest of both launches together.
bool folds_agree(const Folded& got, const Folded& wanted, Fold fold, ElementType type, Share tolerance,
                 double chain);

// What cl/check.cl stores to mark an output as not yet written.
long double poison_value(ElementType type);

}  // namespace clsweep
