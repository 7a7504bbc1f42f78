#include "cli/result_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/console.hpp"
#include "core/errors.hpp"
#include "record/csv.hpp"
#include "record/csv_table.hpp"

namespace clsweep::cli {

present::Results read_result_files(const std::vector<std::filesystem::path>& files) {
  present::Results results;
  for (const auto& path : files) {
    record::CsvTable table{path};
    present::ResultOrigin origin{.file = path.filename().string(), .first_row = results.rows.size()};
    std::ranges::move(record::read_csv(table).rows, std::back_inserter(results.rows));
    origin.row_count = results.rows.size() - origin.first_row;
    for (const std::string& warning : table.warnings())
      warn(warning);
    results.origins.push_back(origin);
  }
  if (results.rows.empty())
    throw InputError(
        fmt::format("{} has a header but no rows; finish its run with --resume", files.at(0).string()));
  return results;
}

}  // namespace clsweep::cli
