#pragma once

#include <string>

#include "curves/comparison.hpp"

namespace clsweep {

std::string comparison_text(const Comparison& comparison);

// For the summary of a CI job.
std::string comparison_markdown(const Comparison& comparison);

}  // namespace clsweep
