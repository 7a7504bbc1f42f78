#pragma once
// X.json, which goes beside X.csv: how the run was made, and its raw samples. docs/method.md lists its keys.

#include <filesystem>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "core/measurement.hpp"

namespace clsweep::record {

std::filesystem::path sidecar_path(const std::filesystem::path& csv);

struct RunRecord {
  std::string command;
  std::string version;
  bool finished = true;
  std::vector<DeviceKey> devices;
};

// Nothing if the CSV has no sidecar. A damaged or newer one is an InputError.
std::optional<RunRecord> read_run_record(const std::filesystem::path& csv);

// What a run asks of one device.
struct DevicePlan {
  DeviceInfo device;
  DeviceKey key;
  std::map<std::string, std::string> options;  // By name, spelled alike however they were typed.
  std::vector<Bytes> array_sizes;              // Also where the options leave them to the free memory.
};

class Sidecar {
 public:
  Sidecar(const std::string& command, const std::vector<DevicePlan>& plans, Privacy privacy);
  Sidecar(Sidecar&&) noexcept;
  Sidecar& operator=(Sidecar&&) noexcept;
  ~Sidecar();

  // Throws an InputError that names the difference unless the CSV's run had these devices and options.
  static Sidecar to_resume(const std::filesystem::path& csv, const std::vector<DevicePlan>& plans);

  [[nodiscard]] std::vector<Bytes> array_sizes(std::size_t device) const;
  // `row` counts the CSV's rows from 1, after the header.
  void add_samples(std::size_t device, std::size_t row, const std::vector<Seconds>& samples);
  void set_finished(bool finished);
  void save(const std::filesystem::path& csv) const;

 private:
  explicit Sidecar(nlohmann::ordered_json json);
  std::unique_ptr<nlohmann::ordered_json> json_;
};

}  // namespace clsweep::record
