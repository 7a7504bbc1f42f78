#pragma once
// A fleet as a figure and as a part of the report.

#include "curves/fleet.hpp"
#include "render/figure.hpp"
#include "render/html.hpp"

namespace clsweep {

// A panel for each model whose devices could be held against each other; there may be none.
Figure fleet_figure(const Fleet& fleet);

Section fleet_section(const Fleet& fleet);

}  // namespace clsweep
