#pragma once
// The content of any mix of clsweep's CSV files.

#include <cstddef>
#include <string>
#include <vector>

#include "analyze/fleet.hpp"
#include "core/memory_row.hpp"
#include "core/offload_study.hpp"
#include "core/row.hpp"

namespace clsweep::present {

// One file. Only one with its JSON beside it has a command and a version.
struct ResultOrigin {
  std::string file;
  std::size_t first_row = 0;  // Its part of Results::rows.
  std::size_t row_count = 0;
  std::vector<Row> setting;  // Of a file of another command: when, where and on which driver it was measured.
  std::string command;
  std::string version;
  std::vector<DeviceKey> unfinished;  // The run's devices, if it did not finish.
};

struct Results {
  std::vector<Row> rows;
  std::vector<MemoryRow> memory;
  std::vector<offload::Finding> offload;
  std::vector<ResultOrigin> origins;
  std::vector<std::string> unreadable;  // The error of each file that was left out.
};

// Some model has three devices or more: with fewer, a median cannot say which one is odd.
bool is_fleet(const Results& results);

analyze::Fleet fleet_of(const Results& results, Share tolerance);

}  // namespace clsweep::present
