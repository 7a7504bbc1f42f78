#pragma once
// The options that choose, order and name what `plot`, `analyze` and `report` show.

#include <set>

#include "views/report/results.hpp"

namespace clsweep {

Options filter_options();

struct Selection {
  std::set<DeviceKey> devices;  // Those that --device admits, as they are now called.
  std::string left_out;         // A sentence, which has been printed too; empty if nothing is.
};

// Removes the rows and files that a filter excludes. A filter that leaves none is an InputError that lists
// what there is.
Selection apply_filters(const Arguments& arguments, Results& results);

}  // namespace clsweep
