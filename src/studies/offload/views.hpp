#pragma once
// What `offload` found, as the tables and sentences that the terminal and the report share.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "render/figure.hpp"
#include "render/html.hpp"
#include "render/table.hpp"
#include "studies/offload/survey.hpp"

namespace clsweep::offload {

// A table with a title, and paragraphs that follow it.
struct Block {
  std::string title;
  Table table;
  std::vector<std::string> paragraphs;
};

std::string offload_heading(const Survey& survey);  // add of 1,000 floats, 1 call, on NVIDIA H100

// From the details to the verdict.
std::vector<Block> blocks_of(const Survey& survey, const Conclusion& conclusion);

// Why a survey has no conclusion.
std::string failure_text(const Survey& survey);

// For the terminal.
std::string offload_text(const Finding& finding);

// A break-even is not known to more than two digits.
std::string break_even_text(const std::optional<BreakEvenSize>& size);
std::string break_even_text(const std::optional<Repeats>& repeats);

// The figures leave out findings with no conclusion. Stacked bars: where the time of each way of working
// goes.
Figure time_figure(std::span<const Finding> findings);

// Each way of working against all cores, by size and by number of calls.
Figure break_even_figure(std::span<const Finding> findings);

// The report's part on offloading: the verdicts, both figures, and each job's tables.
Section offload_section(std::span<const Finding> findings);

// The JSON of `offload`, which docs/offload.md describes.
Json finding_json(const Finding& finding);

// What `offload --run-only` prints: one run's times or, if its result was wrong, how.
struct OffloadRun {
  PhaseTimes phases;
  Status status = Status::ok;
  std::string note;
};

std::string run_json(const OffloadRun& run);

// Nothing unless a line of the text is such a run: a driver may have printed lines of its own.
std::optional<OffloadRun> find_run(std::string_view output);

}  // namespace clsweep::offload
