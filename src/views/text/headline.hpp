#pragma once
// A headline in plain words, or several in a table. They hold a file's own text: escape them.

#include <span>
#include <string>
#include <vector>

#include "analysis/findings/findings.hpp"
#include "render/table.hpp"
#include "views/text/labels.hpp"

namespace clsweep {

// The first three make one sentence.
struct HeadlineWords {
  std::string subject;  // add peaks at
  std::string figure;   // 3077.1 GB/s
  std::string detail;   // 92% of the theoretical limit, as float4 with 65,536 groups of 1024.
  std::vector<std::string> lines;
};

HeadlineWords headline_words(const Headline& headline);

// A count, or the range in which it lies.
TableCell fewest_cell(const Fewest& fewest);

// For the terminal.
std::string headline_text(const Headline& headline);

// A row for each kernel and device, and what its columns mean.
Table headline_table(std::span<const DeviceFindings> devices);
std::string headline_caption(Share threshold);

// What must be said of the launches that it names, if they are those of a captured kernel.
std::vector<std::string> condition_sentences(const Headline& headline);

}  // namespace clsweep
