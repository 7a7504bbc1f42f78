#pragma once

#include "base/command.hpp"
#include "render/figure.hpp"

namespace clsweep {

// Applies --x-range, --y-range and --width. Says how many points the ranges hide, in the note too.
void fit_to_paper(const Arguments& arguments, Figure& figure);

}  // namespace clsweep
