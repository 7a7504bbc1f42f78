#pragma once
// What `offload` found, as the tables and sentences that the terminal and the report share.

#include <span>
#include <string>
#include <vector>

#include "offload/survey.hpp"
#include "render/table.hpp"

namespace clsweep::offload {

// A table with a title, and paragraphs that follow it.
struct OffloadBlock {
  std::string title;
  Table table;
  std::vector<std::string> paragraphs;
};

std::string offload_heading(const Survey& survey);  // add of 1,000 floats, 1 call, on NVIDIA H100

// From the details to the verdict.
std::vector<OffloadBlock> offload_blocks(const Survey& survey, const Conclusion& conclusion);

// Why a survey has no conclusion.
std::string offload_failure_text(const Survey& survey);

// For the terminal.
std::string offload_text(const Finding& finding);

// A break-even is not known to more than two digits.
std::string break_even_text(const std::optional<BreakEvenSize>& size);
std::string break_even_text(const std::optional<Repeats>& repeats);

}  // namespace clsweep::offload
