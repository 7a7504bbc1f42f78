#pragma once
// The verdict on a sweep: a table, and plain sentences beneath it. The sentences hold a file's own text, so
// a page must escape them.

#include <span>
#include <string>
#include <vector>

#include "analyze/saturation.hpp"
#include "present/labels.hpp"
#include "present/table.hpp"

namespace clsweep::present {

// All of it for the terminal, device by device.
std::string sweep_summary(const std::vector<Row>& rows, Share threshold);

// The parts, for one device.
struct DeviceSummary {
  DeviceKey source;
  std::string title;
  std::vector<analyze::Series> series;  // Those in the table: of a search by `tune`, only the best.
  Table table;
  std::vector<std::string> findings;  // What the curves say; the most important first.
  std::vector<std::string> cautions;  // Rows that are not ok, and what the flags mean.
};

std::vector<DeviceSummary> summarize(std::span<const Row> rows, Share threshold);

std::string summary_text(const DeviceSummary& summary);

}  // namespace clsweep::present
