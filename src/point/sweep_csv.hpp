#pragma once

// The CSV of `sweep` and `tune`, which docs/csv.md describes.

#include "files/columns.hpp"
#include "point/row.hpp"

namespace clsweep {

// Its content is a vector of Rows.
FileKind sweep_file();

Header sweep_header();
// Real numbers keep seven significant digits.
Cells sweep_cells(const Row& row);

}  // namespace clsweep
