#include "cli/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <set>

#include "analyze/series.hpp"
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

void tell_anonymous_runs_apart(std::span<const FileRows> files) {
  if (files.size() < 2)
    return;
  const auto point_of = [](const Row& row) {
    return std::tuple{row.source, row.work, analyze::launch_of(row)};
  };
  std::map<decltype(point_of(Row{})), std::set<const FileRows*>> holders;
  for (const FileRows& file : files)
    for (const Row& row : file.rows)
      if (row.source.host.empty())
        holders[point_of(row)].insert(&file);
  for (const FileRows& file : files) {
    const auto shared = [&](const Row& row) {
      return row.source.host.empty() && holders[point_of(row)].size() > 1;
    };
    if (std::ranges::count_if(file.rows, shared) * 2 <= std::ssize(file.rows))
      continue;
    for (Row& row : file.rows)
      name_host_after_file(row.source, file.name);
    for (DeviceKey& key : file.other_keys)
      name_host_after_file(key, file.name);
  }
}

std::vector<Row> read_inputs(const Arguments& arguments) {
  const auto& files = input_files(arguments);
  if (files.size() == 1)
    return read_input(files.front());
  std::deque<std::vector<Row>> contents;
  std::vector<FileRows> named;
  for (const auto& path : files) {
    named.push_back({path.string(), contents.emplace_back(rows_after_warnings(path)), {}});
    if (contents.back().empty())
      warn(no_rows_message(path));
  }
  tell_anonymous_runs_apart(named);
  std::vector<Row> rows;
  for (; !contents.empty(); contents.pop_front())
    std::ranges::move(contents.front(), std::back_inserter(rows));
  if (rows.empty())
    throw InputError("none of the files has a row; give the results of a sweep");
  return rows;
}

std::string warn_of_bad_rows(std::span<const Row> rows) {
  const auto wrong = std::ranges::count(rows, Status::wrong, &Row::status);
  const auto failed = std::ranges::count(rows, Status::failed, &Row::status);
  if (wrong + failed == 0)
    return "";
  std::string warning = fmt::format("Of {} points, {} gave a wrong result and {} failed; they are left out.",
                                    rows.size(), wrong, failed);
  warn(warning + " 'clsweep analyze' gives the reasons.");
  return warning;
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
