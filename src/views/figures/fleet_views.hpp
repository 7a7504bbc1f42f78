#pragma once
// The verdict on a fleet, in parts that a page can use too. They hold the files' own text: escape them.

#include <string>
#include <vector>

#include "analysis/findings/floors.hpp"
#include "analysis/fleet/fleet.hpp"
#include "render/figure.hpp"
#include "render/html.hpp"
#include "render/table.hpp"

namespace clsweep {

// "node7 0000:3b:00.0"
std::string member_place(const DeviceKey& source);

// Where the device is, its peak, and `last`.
TitledRow member_cells(const Member& member, const TitledCell& last);

Table fleet_models_table(const Fleet& fleet);
// One row for each device with a problem.
Table fleet_problems_table(const Fleet& fleet);
// The verdict first.
std::vector<std::string> fleet_sentences(const Fleet& fleet);

// Empty if it is met.
std::string floor_reason(const FloorCheck& check);

// Each check that is not met, and a last line on all of them.
std::string floor_text(const FloorVerdict& verdict);

// `unreadable` holds the error of each file that could not be read.
std::string fleet_text(const Fleet& fleet, const std::vector<std::string>& unreadable);

// A panel for each model whose devices could be held against each other; there may be none.
Figure fleet_figure(const Fleet& fleet);

Section fleet_section(const Fleet& fleet);

}  // namespace clsweep
