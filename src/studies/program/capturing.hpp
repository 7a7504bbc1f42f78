#pragma once
// From running the program to its folder of kernel files.

#include "base/command.hpp"
#include "run/runner.hpp"
#include "studies/program/recording.hpp"
#include "studies/program/trials.hpp"

namespace clsweep::capture {

// What `capture` and `profile` share.
Options capture_options();

// A kernel whose files are written, and whose launches can be checked.
struct SavedKernel {
  std::size_t row;
  std::vector<SavedCall> calls;  // The first is the one in its files.
  LaunchRules rules;
};

class Capture {
 public:
  // Runs the program. Makes no OpenCL call in this process.
  Capture(const Arguments& command, std::filesystem::path output);

  // For a worker's job: the device on which that row ran, as `device_from` takes it.
  [[nodiscard]] Json device_of(const KernelRow& row) const;
  // The result of a guarded job that gets the device and the call. Throws InputError.
  [[nodiscard]] Json try_out(const JobKind& kind, std::size_t row, const SavedCall& call, Json input) const;
  void write_list() const;
  // Prints the list and how the program ended. Returns its exit code.
  [[nodiscard]] Outcome conclude(std::vector<std::string> more_files) const;

  const Arguments& arguments;
  const RunOptions options;
  const std::filesystem::path folder;
  Recording recording;
  std::vector<KernelRow> rows;
  std::vector<SavedKernel> kernels;

 private:
  void save(const HeavyKernel& kernel);

  os::ChildEnd end_;
  std::set<std::string> stems_;
};

// In a worker: the program's device, unless --device names another of its model.
DeviceInfo device_from(const Json& device);

inline constexpr const char* list_file = "kernels.csv";

}  // namespace clsweep::capture
