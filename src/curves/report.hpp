#pragma once
// The report: one page that needs nothing else, with the verdict first.

#include <optional>
#include <string>

#include "curves/results.hpp"
#include "curves/saturation.hpp"

namespace clsweep {

struct ReportOptions {
  Share threshold = default_threshold;
  Share tolerance = default_tolerance;  // Of a fleet.
  std::optional<std::string> title;
};

std::string report_page(const Results& results, const ReportOptions& options);

}  // namespace clsweep
