#pragma once
// What a program's folder holds, for the commands that read it.

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "studies/program/row.hpp"
#include "studies/program/time_rows.hpp"

namespace clsweep::capture {

// The folder stands for these files.
std::vector<FileKind> program_files();

// One run of a program.
struct Profile {
  std::vector<KernelRow> kernels;
  std::vector<AccessRow> accesses;
  std::optional<ProgramTime> time;      // Nothing without an account.
  std::filesystem::path folder;         // With the kernels' source and the trace.
  std::vector<KernelRow> beyond_apply;  // Those whose advice `capture --apply` would decline.
  bool is_anonymous = false;
};

// The files of one folder are one run, unless two of them are of one kind.
std::vector<Profile> profiles_in(std::span<const Input> files);
Profile read_profile(const std::filesystem::path& folder);

// With no command line, path, call site or source.
Profile anonymous(Profile profile);

// The rows of one kernel function on one device, the heaviest first.
struct ListedKernel {
  std::string label;  // No other kernel of its device has it.
  std::vector<KernelRow> rows;

  [[nodiscard]] Seconds time() const;
};

// Each with its heaviest kernel first. A kernel goes by the name of its file; with none, kernels of one name
// are told apart by their build.
std::map<DeviceKey, std::vector<ListedKernel>> listed_kernels(std::span<const KernelRow> rows);

Seconds device_time(std::span<const KernelRow> rows);

}  // namespace clsweep::capture
