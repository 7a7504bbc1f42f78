#pragma once

#include <string>

#include "curves/labels.hpp"
#include "curves/recommendation.hpp"

namespace clsweep {

std::string advice_text(const Advice& advice, const Labels& labels);

}  // namespace clsweep
