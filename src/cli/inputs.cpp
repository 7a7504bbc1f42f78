#include "cli/inputs.hpp"

#include <fmt/format.h>

#include <iterator>

#include "cli/console.hpp"
#include "core/errors.hpp"
#include "record/csv.hpp"
#include "record/sidecar.hpp"

namespace clsweep::cli {
namespace {

std::vector<Row> rows_after_warnings(const std::filesystem::path& path) {
  record::CsvFile file = record::read_csv(path);
  for (const std::string& warning : file.warnings)
    warn(warning);
  return std::move(file.rows);
}

void name_host_after_file(DeviceKey& source, std::filesystem::path path) {
  if (source.host.empty())
    source.host = path.replace_extension().string();
}

void add_unfinished_devices(const std::filesystem::path& path, std::vector<DeviceKey>& unfinished) {
  const auto run = record::read_run_record(path);
  if (!run || run->finished)
    return;
  for (const DeviceKey& device : run->devices)
    name_host_after_file(unfinished.emplace_back(device), path);
}

void add_fleet_rows(const std::filesystem::path& path, bool unfinished, std::vector<Row>& rows) {
  std::vector<Row> more = unfinished ? rows_after_warnings(path) : read_input(path);
  for (Row& row : more) {
    name_host_after_file(row.source, path);
    rows.push_back(std::move(row));
  }
}

}  // namespace

std::string no_rows_message(const std::filesystem::path& path) {
  return fmt::format("{} has a header but no rows; finish its run with --resume", path.string());
}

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

FleetInputs read_fleet_inputs(const Arguments& arguments) {
  FleetInputs inputs;
  const auto attempt = [&](auto read) {
    try {
      read();
    } catch (const InputError& error) {
      inputs.unreadable.emplace_back(error.what());
    }
  };
  for (const auto& path : input_files(arguments)) {
    const std::size_t unfinished_before = inputs.unfinished.size();
    attempt([&] { add_unfinished_devices(path, inputs.unfinished); });
    attempt([&] { add_fleet_rows(path, inputs.unfinished.size() > unfinished_before, inputs.rows); });
  }
  if (inputs.rows.empty() && inputs.unfinished.empty())
    throw InputError(join(inputs.unreadable, "\n"));
  return inputs;
}

}  // namespace clsweep::cli
