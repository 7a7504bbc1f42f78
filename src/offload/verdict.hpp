#pragma once

#include <string_view>

#include "offload/survey.hpp"

namespace clsweep::offload {

// The verdict for each way of working, what to change, and how the prediction fared.
Finding conclude(Survey survey);

std::string_view title_of(Way way);      // Copy on every call
std::string_view title_of(Cause cause);  // start-up

}  // namespace clsweep::offload
