#pragma once
// The parts of the report that list what was measured, and how.

#include <span>

#include "curves/results.hpp"
#include "render/html.hpp"

namespace clsweep {

// The ok rows.
Section points_section(const RowList& rows);

// The others, the wrong ones first.
Section problems_section(std::span<const Row> rows);

Section repeat_section(const Results& results);

}  // namespace clsweep
