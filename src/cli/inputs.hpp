#pragma once
// The FILE arguments of the commands that read sweeps.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "core/row.hpp"

namespace clsweep::cli {

std::string no_rows_message(const std::filesystem::path& path);

// An InputError if there are none.
const std::vector<std::filesystem::path>& input_files(const Arguments& arguments);

// The file's rows, after printing its warnings. A file with no rows is an InputError.
std::vector<Row> read_input(const std::filesystem::path& path);

struct FileRows {
  std::string name;
  std::span<Row> rows;
  std::span<DeviceKey> other_keys;
};

// Cards in different machines share PCI addresses, so anonymous files of one sweep would merge into one
// device. A file whose points are mostly in another too lends its name as the host. A device's sweep, search
// and size scan differ in their points, and do merge.
void tell_anonymous_runs_apart(std::span<const FileRows> files);

// The rows of all FILE arguments. A file with no rows gets a warning, unless all are such.
std::vector<Row> read_inputs(const Arguments& arguments);

// For commands whose result would not show them: warns of wrong and failed rows, and returns the warning.
std::string warn_of_bad_rows(std::span<const Row> rows);

struct FleetInputs {
  std::vector<Row> rows;
  std::vector<DeviceKey> unfinished;
  std::vector<std::string> unreadable;  // The error of each such file.
};

// Reads every file that can be read, with its sidecar. A file with no host name lends its own, since cards in
// different machines share PCI addresses. An InputError if no file names a device.
FleetInputs read_fleet_inputs(const Arguments& arguments);

}  // namespace clsweep::cli
