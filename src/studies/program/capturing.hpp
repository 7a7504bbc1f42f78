#pragma once
// From running the program to its folder of kernel files.

#include "base/command.hpp"
#include "run/runner.hpp"
#include "studies/program/trials.hpp"

namespace clsweep::capture {

// What `capture` and `profile` share.
Options capture_options();

// A kernel whose files are written, and whose launches can be checked.
struct CheckableKernel {
  std::size_t row;
  SavedCall call;
  Leeway leeway;
};

class Capture {
 public:
  // Runs the program. Makes no OpenCL call in this process.
  Capture(const Arguments& command, std::filesystem::path output);

  // For a worker's job: the device on which that row ran, as `device_from` takes it.
  [[nodiscard]] Json device_of(const KernelRow& row) const;
  // The result of a job that calls `with_trials`. Throws InputError.
  [[nodiscard]] Json try_out(const JobKind& kind, std::size_t row, const SavedCall& call, Json input) const;
  void write_list() const;
  // Prints the list and how the program ended. Returns its exit code.
  [[nodiscard]] Outcome conclude(std::vector<std::string> more_files) const;

  const Arguments& arguments;
  const RunOptions options;
  const std::filesystem::path folder;
  Recording recording;
  std::vector<KernelRow> rows;
  std::vector<CheckableKernel> kernels;

 private:
  void save(std::size_t row, const SavedCall& call);

  os::ChildEnd end_;
  std::set<std::string> stems_;
};

// In a worker: the program's device, unless --device names another of its model.
DeviceInfo device_from(const Json& device);
Leeway leeway_from(const Json& json);
// In a worker: what `work` makes of the call's trials.
Json with_trials(Worker& worker,
                 const std::function<Json(const SavedCall&, const ReplayFacts&, Trials&)>& work);

inline constexpr const char* list_file = "kernels.csv";

}  // namespace clsweep::capture
