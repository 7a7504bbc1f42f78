#pragma once

#include <string_view>

#include "core/offload_study.hpp"

namespace clsweep::offload {

// The verdict for each way of working, what to change, and how the prediction fared.
Finding conclude(Study study);

std::string_view title_of(Way way);      // Copy on every call
std::string_view title_of(Cause cause);  // start-up

}  // namespace clsweep::offload
