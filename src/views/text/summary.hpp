#pragma once
// Findings in words and tables. These hold a file's own text, so a page must escape them.

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <map>
#include <utility>

#include "analysis/compare/comparison.hpp"
#include "analysis/findings/diagnose.hpp"
#include "analysis/findings/findings.hpp"
#include "analysis/recommend/recommendation.hpp"
#include "render/table.hpp"
#include "views/text/labels.hpp"

namespace clsweep {

// Of the fastest launch of each user's kernel.
using WinnerDiagnoses = std::map<std::pair<DeviceKey, WorkKey>, DiagnosedLaunch>;

// All of it for the terminal, device by device.
std::string sweep_summary(const Findings& findings);

// The parts, for one device.
struct DeviceSummary {
  const DeviceFindings& device;
  std::string name;
  std::string title;
  Labels labels;  // For its curves.
  std::vector<Series> sweeps;
  std::vector<std::string> findings;  // What the curves say; the most important first.
  std::vector<std::string> tuned;     // What there is to say of searches beside their winners.
  // Rows that are not ok, and what the flags mean. Those of a scan over sizes and of a search stand apart,
  // unless there are no others.
  std::vector<std::string> cautions;
  std::vector<std::string> scan_cautions;
  std::vector<std::string> search_cautions;

  [[nodiscard]] std::vector<std::string> all_cautions() const;
};

std::vector<DeviceSummary> summarize(const Findings& findings);

std::string summary_text(const DeviceSummary& summary);

// Sentences on the rows that are not ok, with their reasons, then on each flag that is present.
std::vector<std::string> cautions_about(const RowList& rows);

// Of those, the ones on flags that put a figure in doubt and that no table or figure shows by itself.
std::vector<std::string> doubts_about(RowCounts counts);

std::vector<std::string> timing_sentences(const std::set<TimingNote>& notes, const RowCounts& counts);

// What `tune` found, from its rows flagged `fastest` and `leanest`.
std::string winners_text(std::span<const Row> rows, Share threshold, const WinnerDiagnoses& diagnoses);
std::string winners_json(std::span<const Row> rows, Share threshold, const WinnerDiagnoses& diagnoses);

// For each group size: its own peak, and the fewest groups that reach the threshold.
Table sizes_table(const DeviceSummary& summary);
// The point below each knee, the cliffs, whether equal work-items give equal bandwidth, and Little's law.
std::vector<std::string> shape_sentences(const DeviceSummary& summary);

// All that `analyze` prints.
std::string analysis_text(const Findings& findings, std::optional<Gbps> target);

inline constexpr std::string_view captured_caution =
    "This kernel was captured from a program, and another launch is known to be right only for the call that "
    "was captured. Before you change the program, see 'holds_for' in the capture's kernels.csv.";

// With what the checks of the launches noted.
std::string captured_text(const std::set<std::string>& notes);

std::string advice_text(const Advice& advice, const Labels& labels);

// A C99 header with a function for each job that picks the launch by device and length. `guard` may be any
// text.
std::string launch_header(const Advice& advice, const std::string& guard);

std::string mismatch_text(const NoCommonPoint& mismatch);

std::string comparison_text(const Comparison& comparison);

// For the summary of a CI job.
std::string comparison_markdown(const Comparison& comparison);

// Each limit, wave and fall with its cause and remedy, then what each curve over array sizes says.
std::vector<std::string> limit_sentences(const DeviceFindings& device, const Labels& labels);

// The best launch at each array size, with its time.
Table array_sizes_table(const DeviceFindings& device);

}  // namespace clsweep
