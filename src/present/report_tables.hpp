#pragma once
// The parts of the report that list what was measured, and how.

#include <span>

#include "present/html.hpp"
#include "present/results.hpp"

namespace clsweep::present {

// The ok rows.
Section points_section(std::span<const Row> rows);

// The others, the wrong ones first.
Section problems_section(std::span<const Row> rows);

Section repeat_section(const Results& results);

}  // namespace clsweep::present
