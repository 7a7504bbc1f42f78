#pragma once
// The CSV of `sweep` and `tune`, which docs/csv.md describes.

#include <filesystem>
#include <string>
#include <vector>

#include "core/row.hpp"

namespace clsweep::record {

class CsvTable;

// Both end in a line feed. Real numbers keep seven significant digits.
std::string csv_header();
std::string csv_line(const Row& row);

struct CsvFile {
  std::vector<Row> rows;  // May be empty.
  std::vector<std::string> warnings;
};

// A file that is broken, ambiguous or of another kind is an InputError.
CsvFile read_csv(const std::filesystem::path& path);
CsvFile read_csv(CsvTable& table);

}  // namespace clsweep::record
