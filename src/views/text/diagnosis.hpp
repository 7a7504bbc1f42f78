#pragma once

// A diagnosis in words, for `profile` and `tune` alike. None of it quotes the source.

#include <string>

#include "analysis/findings/diagnosis.hpp"

namespace clsweep {

// Whole sentences. A part is empty where there is nothing to say.
struct DiagnosisWords {
  std::string standing;  // Its bandwidth against the ceiling.
  std::string cause;     // With the line most to blame.
  std::string remedy;
  std::string bound;

  [[nodiscard]] std::string all() const;
};

// Whether the reader is also given a faster launch, which then is the remedy for too few work-items.
enum class FasterLaunch { none, advised };

// `used` are the bytes that the launch must move.
DiagnosisWords diagnosis_words(const Diagnosis& found, Bytes used, FasterLaunch launch);

// For a table: "wasted fetches". Empty for `unknown`.
std::string limit_words(Limit limit);

}  // namespace clsweep
