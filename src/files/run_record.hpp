#pragma once

// X.json, which goes beside X.csv: how the run was made, and its raw samples. docs/csv.md lists its keys.

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "base/json.hpp"
#include "base/units.hpp"
#include "files/provenance.hpp"

namespace clsweep {

std::filesystem::path record_path(const std::filesystem::path& csv);

struct RunRecord {
  std::string command_line;
  std::string measuring_command;
  std::string version;
  Completion completion = Completion::finished;
  std::vector<DeviceKey> devices;
};

// Nothing unless a run's record lies beside the CSV. Any other JSON is passed over, and a record that cannot
// be read gets a warning.
std::optional<RunRecord> read_run_record(const std::filesystem::path& csv);

// What a run asks of one device.
struct DevicePlan {
  std::shared_ptr<const Origin> origin;
  Json properties;
  std::map<std::string, std::string> options;  // By name, spelled alike however they were typed.
  std::vector<Bytes> array_sizes;              // Also where the options leave them to the free memory.
  // How the record of an earlier release would spell the present value of an option, by its name.
  std::multimap<std::string, std::string> older_spellings;
  // The kernels that such a release counted and checked in another way. Their rows are no rivals of today's.
  std::vector<std::string> measured_otherwise;
};

Json new_record(const std::string& command_line, std::span<const DevicePlan> plans);

// The CSV's own record, upgraded. Throws an InputError that names the difference unless its run had these
// devices and options. It has the key `outdated_key` if it spelled its kernels in an older way.
inline constexpr const char* outdated_key = "outdated";
Json record_to_resume(const std::filesystem::path& csv, std::span<const DevicePlan> plans);

}  // namespace clsweep
