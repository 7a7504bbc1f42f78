#pragma once
// What a reader must know before trusting a device's figures.

#include <span>
#include <string>
#include <vector>

#include "curves/labels.hpp"

namespace clsweep {

// Sentences on the rows that are not ok, with their reasons, then on each flag that is present.
std::vector<std::string> cautions_about(std::span<const Row* const> rows, const Labels& labels);

}  // namespace clsweep
