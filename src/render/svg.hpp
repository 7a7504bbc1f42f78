#pragma once

#include "render/figure.hpp"
#include "render/html.hpp"

namespace clsweep {

// A <figure> with an inline SVG for each panel, so that panels stack on a narrow screen. Every sample, cell
// and segment shows its values on hover. It needs no gnuplot.
Html inline_figure(const Figure& figure);

}  // namespace clsweep
