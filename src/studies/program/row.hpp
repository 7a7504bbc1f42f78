#pragma once
// One line of kernels.csv: a program's calls of one kernel with one launch.

#include "analysis/findings/diagnosis.hpp"
#include "files/columns.hpp"
#include "point/measurement.hpp"

namespace clsweep::capture {

// Which other launches are searched.
enum class LaunchConstraint { fixed, any, each, same_groups };
constexpr auto names_of(LaunchConstraint) {
  return std::to_array<std::string_view>({"fixed", "any", "each", "same_groups"});
}

struct KernelRow {
  Stamp stamp;
  std::string kernel;
  std::string build;  // Tells apart kernels of one name, from other sources or options.
  std::optional<std::uint64_t> calls;
  std::optional<Seconds> seconds;
  std::optional<Seconds> longest;
  std::optional<Workgroups> groups;
  std::optional<GroupSize> group_size;
  std::string global_size;  // As 4096x4096. Empty in the row that gathers a kernel's further launches.
  std::string local_size;   // Empty where the driver chooses.
  std::optional<Status> status;

  // Of the row whose call was saved.
  std::string file;
  std::optional<LaunchConstraint> constraint;
  std::optional<Seconds> saved_seconds;  // In the program.
  std::optional<Bytes> estimated_bytes;
  Flags flags;  // The bytes are `counted`, or else estimated.
  // Of one that was searched. It has a best launch only if that is clearly faster.
  std::optional<Seconds> replay_seconds;
  std::optional<Seconds> best_seconds;
  std::optional<Workgroups> best_groups;
  std::string best_local_size;
  std::optional<HoldsFor> holds_for;
  std::string note;  // What to change, or why there is nothing to change.
  // Of its own launch. It uses `estimated_bytes`. The note does not repeat this.
  Diagnosis diagnosis;
  std::optional<std::uint64_t> matching_calls;  // Those with the values and sizes of a saved one.

  // The share of its calls that the advice was proven for.
  [[nodiscard]] double proven_share() const {
    return holds_for == HoldsFor::these_arguments && matching_calls && matching_calls < calls
               ? static_cast<double>(*matching_calls) / static_cast<double>(calls.value_or(1))
               : 1;
  }
  [[nodiscard]] Seconds time() const { return seconds.value_or(Seconds{}); }
  [[nodiscard]] std::optional<double> gain() const {
    return replay_seconds && best_seconds ? std::optional{*replay_seconds / *best_seconds} : std::nullopt;
  }
};

FileKind kernels_file();
std::string kernels_csv(std::span<const KernelRow> rows);

// One line of accesses.csv: an access in the source of a kernel whose call was saved.
struct AccessRow : AccessCount {
  Stamp stamp;
  std::string kernel;
  std::string kernel_file;  // The `file` of its row in kernels.csv, which no other kernel of the folder has.
  std::optional<Status> status;
};

inline constexpr const char* accesses_name = "accesses.csv";
FileKind accesses_file();
std::string accesses_csv(std::span<const AccessRow> rows);

}  // namespace clsweep::capture
