#pragma once
// The command `offload`, its file, and what it found as the terminal and the report show it.

#include <span>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "files/run_file.hpp"
#include "render/figure.hpp"
#include "render/html.hpp"
#include "studies/offload/model.hpp"
#include "views/report/study.hpp"

namespace clsweep::offload {

Command offload_command();
Study study();

// Its content is a vector of Findings, drawn afresh from the measurements whatever the order of the rows. A
// file that lacks some of a survey's is an InputError.
FileKind offload_file();

Header offload_header();
std::vector<NewRow> offload_rows(const Finding& finding);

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

// One run's `total_seconds` and `seconds`.
Json timed_run_json(const PhaseTimes& phases);

}  // namespace clsweep::offload
