#pragma once

#include "present/html.hpp"
#include "present/table.hpp"

namespace clsweep::present {

// Sorted by a click on a heading; right-aligned columns sort as numbers. As in the terminal, a column whose
// cells are all empty is left out.
Html html_table(const Table& table);

}  // namespace clsweep::present
