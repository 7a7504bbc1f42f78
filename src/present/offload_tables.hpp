#pragma once
// What `offload` found, as the tables and sentences that the terminal and the report share.

#include <span>
#include <string>
#include <vector>

#include "core/offload_study.hpp"
#include "present/table.hpp"

namespace clsweep::present {

// A table with a title, and paragraphs that follow it.
struct OffloadBlock {
  std::string title;
  Table table;
  std::vector<std::string> paragraphs;
};

std::string offload_heading(const offload::Study& study);  // add of 1,000 floats, 1 call, on NVIDIA H100

// From the details to the verdict.
std::vector<OffloadBlock> offload_blocks(const offload::Study& study, const offload::Conclusion& conclusion);

// Why a study has no conclusion.
std::string offload_failure_text(const offload::Study& study);

// For the terminal.
std::string offload_text(const offload::Finding& finding);

// A break-even is not known to more than two digits.
std::string break_even_text(const std::optional<offload::BreakEvenSize>& size);
std::string break_even_text(const std::optional<offload::Repeats>& repeats);

}  // namespace clsweep::present
