#pragma once

#include <filesystem>
#include <vector>

#include "present/report.hpp"

namespace clsweep::cli {

// Reads the CSV files of any command, told apart by their headers, and prints their warnings. It is an
// InputError if none of them has a row.
present::Results read_result_files(const std::vector<std::filesystem::path>& files);

}  // namespace clsweep::cli
