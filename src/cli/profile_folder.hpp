#pragma once
// What `profile` leaves in its folder beside the CSV, and its curve for the terminal.

#include <filesystem>

#include "base/files.hpp"
#include "views/report/results.hpp"

namespace clsweep {

// Refuses, before any measuring, a folder in which `present_run` could not write its files.
void prepare_presentation(const std::filesystem::path& folder, Overwrite overwrite);

// Prints each device's curve; writes analysis.json, report.html and the figures; and says what it wrote.
// A missing or failing gnuplot costs only the image files, with a warning.
void present_run(const Results& results, Overwrite overwrite);

}  // namespace clsweep
