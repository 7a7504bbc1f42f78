#pragma once

#include <span>
#include <string>

#include "analyze/recommendation.hpp"

namespace clsweep::present {

// `series` are those that the advice was drawn from.
std::string advice_text(const analyze::Advice& advice, std::span<const Row> rows);

}  // namespace clsweep::present
