#pragma once
// A fleet as a figure and as a part of the report.

#include "analyze/fleet.hpp"
#include "present/figure.hpp"
#include "present/html.hpp"

namespace clsweep::present {

// A panel for each model whose devices could be held against each other; there may be none.
Figure fleet_figure(const analyze::Fleet& fleet);

Section fleet_section(const analyze::Fleet& fleet);

}  // namespace clsweep::present
