#pragma once

// The CSV of `clsweep memory`, which docs/memory.md describes.

#include "memory/row.hpp"
#include "table/columns.hpp"

namespace clsweep::memory {

// Its content is a vector of MemoryRows.
FileKind memory_file();

Cells memory_header();
Cells memory_cells(const MemoryRow& row);

}  // namespace clsweep::memory
