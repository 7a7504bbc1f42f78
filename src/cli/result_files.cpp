#include "cli/result_files.hpp"

#include <algorithm>
#include <iterator>
#include <span>

#include "analyze/offload_verdict.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "core/errors.hpp"
#include "record/csv.hpp"
#include "record/csv_table.hpp"
#include "record/memory_csv.hpp"
#include "record/offload_csv.hpp"
#include "record/sidecar.hpp"

namespace clsweep::cli {
namespace {

template <class Measured>
Row setting_of(const Measured& measured) {
  return {.timestamp = measured.timestamp,
          .source = measured.source,
          .platform = measured.platform,
          .driver = measured.driver};
}

// A damaged record costs only what it would have added.
void add_run_record(present::ResultOrigin& origin, const std::filesystem::path& csv) {
  try {
    if (const auto run = record::read_run_record(csv)) {
      origin.command = run->command;
      origin.version = run->version;
      if (!run->finished)
        origin.unfinished = run->devices;
    }
  } catch (const InputError& error) {
    warn(error.what());
  }
}

void add_result_file(present::Results& results, const std::filesystem::path& path) {
  record::CsvTable table{path};
  present::ResultOrigin origin{.file = path.string(), .first_row = results.rows.size()};
  switch (table.kind()) {
    case record::CsvKind::sweep:
      std::ranges::move(record::read_csv(table).rows, std::back_inserter(results.rows));
      origin.row_count = results.rows.size() - origin.first_row;
      add_run_record(origin, path);
      break;
    case record::CsvKind::memory:
      for (const MemoryRow& row : record::read_memory_csv(table)) {
        origin.setting.push_back(setting_of(row));
        results.memory.push_back(row);
      }
      break;
    case record::CsvKind::offload:
      for (const offload::Study& study : record::read_offload_csv(table)) {
        origin.setting.push_back(setting_of(study));
        results.offload.push_back(offload::conclude(study));
      }
      break;
  }
  results.origins.push_back(std::move(origin));
  for (const std::string& warning : table.warnings())
    warn(warning);
}

void name_anonymous_hosts(present::Results& results) {
  std::vector<FileRows> files;
  files.reserve(results.origins.size());
  for (present::ResultOrigin& origin : results.origins)
    files.push_back({origin.file, std::span{results.rows}.subspan(origin.first_row, origin.row_count),
                     origin.unfinished});
  tell_anonymous_runs_apart(files);
}

}  // namespace

present::Results read_result_files(const std::vector<std::filesystem::path>& files, Unreadable unreadable) {
  present::Results results;
  for (const auto& path : files) {
    try {
      add_result_file(results, path);
    } catch (const InputError& error) {
      if (unreadable == Unreadable::refuse)
        throw;
      results.unreadable.emplace_back(error.what());
    }
  }
  name_anonymous_hosts(results);
  if (!results.unreadable.empty() && !present::is_fleet(results))
    throw InputError(results.unreadable.front());
  for (const std::string& error : results.unreadable)
    warn("left out: " + error);
  const bool none = results.rows.empty() && results.memory.empty() && results.offload.empty();
  for (const present::ResultOrigin& origin : results.origins) {
    if (origin.row_count > 0 || !origin.setting.empty())
      continue;
    if (none)
      throw InputError(no_rows_message(origin.file));
    warn(no_rows_message(origin.file));
  }
  return results;
}

}  // namespace clsweep::cli
