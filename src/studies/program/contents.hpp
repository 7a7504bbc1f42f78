#pragma once
// What trials put into buffers, and how they judge what comes out.

#include "kernel/spec/kernel.hpp"

namespace clsweep::capture {

// Differs from `expected` in each scalar, clearly if it is real and by little if it could be an index.
std::string marks_unlike(std::string_view expected, ElementType type);

// After a launch on a buffer full of `marks`: if each scalar is now as expected or still its mark, the number
// that were written, and `marks` keeps only those, with the expected contents between them.
std::optional<Elements> keep_written_marks(std::string& marks, std::string_view result,
                                           std::string_view expected, ElementType type);

// Captured data can hide a wrong launch, by being constant, or by rounding. This does not. For a maximum or a
// minimum the last real decides. Otherwise each is 1 or 2 at random, so that sums are exact.
std::string telling_reals(Bytes size, ElementType type, std::optional<Fold> fold, std::uint64_t seed);

Elements count_changed(std::string_view before, std::string_view after, ElementType type);

// Integers must be equal. Reals may differ by rounding, but one that should have changed must have.
bool same_output(std::string_view result, std::string_view expected, std::string_view before,
                 ElementType type);

// What rounding may do to a sum of many terms, as a share of their magnitudes.
Share sum_tolerance(ElementType type);

enum class Terms { any, whole };
bool same_fold(std::string_view result, std::string_view expected, ElementType type, Fold fold, Terms terms);

}  // namespace clsweep::capture
