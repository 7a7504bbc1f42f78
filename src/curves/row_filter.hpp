#pragma once
// The options of `plot` that choose what to draw.

#include <vector>

#include "base/command.hpp"
#include "point/row.hpp"

namespace clsweep {

Options filter_options();

// True if --device is absent, or names the device by a part of its name, or by its host or id.
bool device_wanted(const Arguments& arguments, const DeviceKey& device);

// Removes the rows that a filter excludes. A filter that leaves none is an InputError that lists what there
// is.
void filter_rows(const Arguments& arguments, std::vector<Row>& rows);

}  // namespace clsweep
