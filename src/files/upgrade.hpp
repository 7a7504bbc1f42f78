#pragma once

// All that clsweep knows of what earlier releases wrote otherwise. Files pass through here as they are read,
// so the rest knows only today's format.

#include <optional>
#include <span>
#include <string>

#include "base/json.hpp"
#include "base/units.hpp"
#include "files/csv_records.hpp"
#include "files/run_record.hpp"

namespace clsweep {

// The cells of a sweep's row whose use has changed. Those of a column that the file lacks are empty.
struct ChangedCells {
  std::string& hints;
  std::string& finish;
  const std::string& note;
  std::optional<Seconds>& timeout;
};

void upgrade_row(const ChangedCells& cells);

// Whether a release wrote this header, for files that now have `header`.
bool is_released_header(std::span<const std::string> found, std::span<const std::string> header);

// A row from under the released header `found`, as a line of today's file. No other cell changes.
std::string upgraded_line(const CsvRecords& row, std::span<const std::string> found,
                          std::span<const std::string> header);

// A record's options for one device, spelled as `plan` spells the same ones.
void upgrade_options(Json& recorded, const DevicePlan& plan);

}  // namespace clsweep
