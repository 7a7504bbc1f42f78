#pragma once
// What `profile` leaves in its folder beside the CSV, and its curve for the terminal.

#include <filesystem>

#include "record/files.hpp"

namespace clsweep::cli {

// Refuses, before any measuring, a folder in which `present_run` could not write its files.
void prepare_presentation(const std::filesystem::path& folder, record::Overwrite overwrite);

// Prints each device's curve; writes analysis.json, report.html and the figures; and says what it wrote.
// A missing or failing gnuplot costs only the image files, with a warning.
void present_run(const std::filesystem::path& csv, record::Overwrite overwrite);

}  // namespace clsweep::cli
