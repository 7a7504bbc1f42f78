#pragma once
// The FILE arguments of the commands that read sweeps.

#include <filesystem>
#include <vector>

#include "cli/arguments.hpp"
#include "core/row.hpp"

namespace clsweep::cli {

// An InputError if there are none.
const std::vector<std::filesystem::path>& input_files(const Arguments& arguments);

// The file's rows, after printing its warnings. A file with no rows is an InputError.
std::vector<Row> read_input(const std::filesystem::path& path);

// The rows of all FILE arguments. A file with no rows gets a warning, unless all are such.
std::vector<Row> read_inputs(const Arguments& arguments);

}  // namespace clsweep::cli
