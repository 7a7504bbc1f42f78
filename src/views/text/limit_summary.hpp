#pragma once

// The limits of a device's curves, in words.

#include "analysis/findings/findings.hpp"
#include "render/table.hpp"
#include "views/text/labels.hpp"

namespace clsweep {

// "launch cost"; empty for `unknown`.
std::string_view limit_words(Limit limit);

// The series is only a step of a curve over array sizes, with no shape of its own.
bool is_only_a_size(const DeviceFindings& device, const Series& series);

// Each limit, wave and fall with its cause and remedy, then what each curve over array sizes says.
std::vector<std::string> limit_sentences(const DeviceFindings& device, const Labels& labels);

// The best launch at each array size, with its time.
Table array_sizes_table(const DeviceFindings& device);

}  // namespace clsweep
