#pragma once
// The report: one page that needs nothing else, with the verdict first.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/row.hpp"

namespace clsweep::present {

// Where some of the rows came from. Only a file with its JSON beside it has a command and a version.
struct ResultOrigin {
  std::string file;
  std::size_t first_row = 0;
  std::size_t row_count = 0;
  std::string command;
  std::string version;
  bool finished = true;
  std::vector<DeviceKey> devices;  // Those that the run set out to measure.
};

// The content of any mix of clsweep's CSV files.
struct Results {
  std::vector<Row> rows;
  std::vector<ResultOrigin> origins;
};

std::string report_page(const Results& results, Share threshold, const std::optional<std::string>& title);

}  // namespace clsweep::present
