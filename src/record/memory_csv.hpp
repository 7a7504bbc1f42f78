#pragma once
// The CSV of `clsweep memory`, which docs/memory.md describes.

#include <span>
#include <string>
#include <vector>

#include "core/memory_row.hpp"

namespace clsweep::record {

class CsvTable;

// The whole file.
std::string memory_csv(std::span<const MemoryRow> rows);

// A file that is broken, ambiguous or of another kind is an InputError. Warnings are left in the table.
std::vector<MemoryRow> read_memory_csv(CsvTable& table);

}  // namespace clsweep::record
