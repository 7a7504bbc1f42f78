#pragma once
// From running the program to the list of its kernels.

#include "base/command.hpp"
#include "base/json.hpp"
#include "run/runner.hpp"
#include "studies/program/recording.hpp"

namespace clsweep::capture {

// What `capture` and `profile` share.
Options capture_options();

class Capture {
 public:
  // Runs the program, with these launches where they hold. Makes no OpenCL call in this process.
  Capture(const Arguments& command, std::filesystem::path output,
          std::vector<spool::ProvenLaunch> launches = {});

  // For a worker's job: the device on which that row ran, as `device_from` takes it.
  [[nodiscard]] Json device_of(const KernelRow& row) const;
  void write_list() const;
  // Prints the list and how the program ended. Returns its exit code.
  [[nodiscard]] Outcome conclude(std::vector<std::string> more_files) const;

  const Arguments& arguments;
  const RunOptions options;
  const std::filesystem::path folder;
  Recording recording;
  std::vector<KernelRow> rows;
  std::vector<HeavyKernel> heavy;
  std::vector<spool::MatchCounts<std::uint64_t>> matches;  // For each of those launches.
  std::optional<ProgramTime> time;                         // Nothing if the program made no OpenCL call.
  std::set<std::string> stems;  // Of the kernels whose files are written, in lower case.

 private:
  os::ChildEnd end_;

 public:
  const Stopwatch since_the_program;
};

// In a worker: the program's device, unless --device names another of its model.
DeviceInfo device_from(const Json& device);

inline constexpr const char* list_file = "kernels.csv";

}  // namespace clsweep::capture
