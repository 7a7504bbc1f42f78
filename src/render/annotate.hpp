#pragma once

#include "render/layout.hpp"

namespace clsweep {

// Adds the chart's rules and marks to a layout that has its curves. Each label takes the nearby place that
// covers least of them. One that could only cover another label is left out.
void annotate(PanelLayout& layout, const Chart& chart);

}  // namespace clsweep
