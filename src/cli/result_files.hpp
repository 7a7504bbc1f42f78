#pragma once

#include <filesystem>
#include <vector>

#include "present/results.hpp"

namespace clsweep::cli {

// Among the many files of a fleet, one that cannot be read must not hide the rest.
enum class Unreadable { refuse, skip_in_fleet };

// Reads the CSV files of any command, told apart by their headers, and prints their warnings. It is an
// InputError if none of them has a row.
present::Results read_result_files(const std::vector<std::filesystem::path>& files, Unreadable unreadable);

}  // namespace clsweep::cli
