#pragma once
// The verdict on a sweep: a table, and plain sentences beneath it. The sentences hold a file's own text, so
// a page must escape them.

#include <string>
#include <vector>

#include "curves/findings.hpp"
#include "curves/labels.hpp"
#include "render/table.hpp"

namespace clsweep {

// All of it for the terminal, device by device.
std::string sweep_summary(const Findings& findings);

// The parts, for one device.
struct DeviceSummary {
  const DeviceFindings& device;
  std::string title;
  std::vector<Series> series;  // Those in the table: of a search by `tune`, only the best.
  Table table;
  std::vector<std::string> findings;  // What the curves say; the most important first.
  std::vector<std::string> cautions;  // Rows that are not ok, and what the flags mean.
};

std::vector<DeviceSummary> summarize(const Findings& findings);

std::string summary_text(const DeviceSummary& summary);

}  // namespace clsweep
