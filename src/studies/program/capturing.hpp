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

  // That of the program, unless --device names another of its model. Only in a child.
  [[nodiscard]] DeviceInfo device_for(const KernelRow& row) const;
  // In a child, what `work` makes of the call's trials. Throws InputError.
  Json try_out(std::size_t row, const SavedCall& call,
               const std::function<Json(const ReplayFacts&, Trials&)>& work) const;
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

inline constexpr const char* list_file = "kernels.csv";

}  // namespace clsweep::capture
