#pragma once

#include <string>

#include "analyze/comparison.hpp"

namespace clsweep::present {

std::string comparison_text(const analyze::Comparison& comparison);

// For the summary of a CI job.
std::string comparison_markdown(const analyze::Comparison& comparison);

}  // namespace clsweep::present
