#include "cli/inputs.hpp"

#include <fmt/format.h>

#include <iterator>

#include "cli/console.hpp"
#include "core/errors.hpp"
#include "record/csv.hpp"

namespace clsweep::cli {
namespace {

std::vector<Row> rows_after_warnings(const std::filesystem::path& path) {
  record::CsvFile file = record::read_csv(path);
  for (const std::string& warning : file.warnings)
    warn(warning);
  return std::move(file.rows);
}

std::string no_rows_message(const std::filesystem::path& path) {
  return fmt::format("{} has a header but no rows; finish its run with --resume", path.string());
}

}  // namespace

const std::vector<std::filesystem::path>& input_files(const Arguments& arguments) {
  if (arguments.files.empty())
    throw InputError(fmt::format("{0} needs a CSV file; see 'clsweep {0} --help'", arguments.command));
  return arguments.files;
}

std::vector<Row> read_input(const std::filesystem::path& path) {
  std::vector<Row> rows = rows_after_warnings(path);
  if (rows.empty())
    throw InputError(no_rows_message(path));
  return rows;
}

std::vector<Row> read_inputs(const Arguments& arguments) {
  const auto& files = input_files(arguments);
  if (files.size() == 1)
    return read_input(files.front());
  std::vector<Row> rows;
  for (const auto& path : files) {
    std::vector<Row> more = rows_after_warnings(path);
    if (more.empty())
      warn(no_rows_message(path));
    rows.insert(rows.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
  }
  if (rows.empty())
    throw InputError("none of the files has a row; give the results of a sweep");
  return rows;
}

}  // namespace clsweep::cli
