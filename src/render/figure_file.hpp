#pragma once

#include <filesystem>

#include "base/files.hpp"
#include "render/figure.hpp"

namespace clsweep {

// Refuses a name that `save_figure` would refuse, before any work is spent on the figure.
void prepare_figure(const std::filesystem::path& path, Overwrite overwrite);

enum class FigureFile { image, script };

// `save_figure` without its messages.
FigureFile write_figure(const Figure& figure, const std::filesystem::path& path, Overwrite overwrite);

// The extension chooses: .svg; .png or .pdf through gnuplot; or .gp for the script itself. Where gnuplot is
// missing the script is written in the image's place, as NAME.gp, and a warning says how to render it.
void save_figure(const Figure& figure, const std::filesystem::path& path, Overwrite overwrite);

}  // namespace clsweep
