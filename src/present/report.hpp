#pragma once
// The report: one page that needs nothing else, with the verdict first.

#include <optional>
#include <string>

#include "analyze/saturation.hpp"
#include "present/results.hpp"

namespace clsweep::present {

struct ReportOptions {
  Share threshold = analyze::default_threshold;
  Share tolerance = analyze::default_tolerance;  // Of a fleet.
  std::optional<std::string> title;
};

std::string report_page(const Results& results, const ReportOptions& options);

}  // namespace clsweep::present
