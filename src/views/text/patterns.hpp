#pragma once
// What access patterns cost, in a table and a few sentences. They hold a file's own text: escape them.

#include <span>
#include <string>
#include <vector>

#include "views/text/summary.hpp"

namespace clsweep {

// "stride 8 offset 1"; empty for a stride of 1 with no offset.
std::string pattern_text(const WorkKey& work);

// A row for each pattern and device. A lone device is not named.
Table patterns_table(std::span<const DeviceSummary> devices);
std::string patterns_caption(Share threshold);

// The block that each memory fetches, and what is missing to give a cost.
std::vector<std::string> pattern_sentences(std::span<const DeviceSummary> devices);

}  // namespace clsweep
