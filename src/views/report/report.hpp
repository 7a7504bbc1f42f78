#pragma once
// The report: one page that needs nothing else, with the verdict first.

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "analysis/curve/saturation.hpp"
#include "render/html.hpp"
#include "views/report/results.hpp"

namespace clsweep {

struct ReportOptions {
  Share threshold = default_threshold;
  Share tolerance = default_tolerance;  // Of a fleet.
  std::optional<std::string> title;
  std::string left_out;  // By filters.
  Privacy privacy = Privacy::named;
};

// Only its owner can read a page that holds a user's source.
void write_report(const std::filesystem::path& path, const Results& results, const ReportOptions& options);

// The ok rows.
Section points_section(const RowList& rows);

// The others, the wrong ones first.
Section problems_section(std::span<const Row> rows);

// What each file says of its run.
Html described_runs(const Results& results, const std::vector<const Input*>& files);

}  // namespace clsweep
