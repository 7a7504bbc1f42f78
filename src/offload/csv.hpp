#pragma once

// The CSV of `offload`, which docs/offload.md describes: one row a figure.

#include "offload/survey.hpp"
#include "table/columns.hpp"

namespace clsweep::offload {

// Its content is a vector of Findings, drawn afresh from the measurements whatever the order of the rows. A
// file that lacks some of a survey's is an InputError.
FileKind offload_file();

Cells offload_header();
std::vector<Cells> offload_cells(const Finding& finding);

}  // namespace clsweep::offload
