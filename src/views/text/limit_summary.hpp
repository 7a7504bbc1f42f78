#pragma once

// The limits of a device's curves, in words.

#include "analysis/findings/findings.hpp"
#include "render/table.hpp"
#include "views/text/labels.hpp"

namespace clsweep {

// Each limit, wave and fall with its cause and remedy, then what each curve over array sizes says.
std::vector<std::string> limit_sentences(const DeviceFindings& device, const Labels& labels);

// The best launch at each array size, with its time.
Table array_sizes_table(const DeviceFindings& device);

}  // namespace clsweep
