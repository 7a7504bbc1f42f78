#pragma once
// What a program's folder holds, for the commands that read it.

#include <vector>

#include "files/csv_table.hpp"

namespace clsweep::capture {

// The folder stands for these files.
std::vector<FileKind> program_files();

}  // namespace clsweep::capture
