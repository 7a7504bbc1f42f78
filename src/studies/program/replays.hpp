// All that is done with a program's saved calls on one device, in one process: the kernels are saved, then
// tried out and diagnosed, and then searched, and each is built, read and loaded once.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/worker.hpp"
#include "studies/program/advice.hpp"
#include "studies/program/row.hpp"
#include "studies/program/saved_call.hpp"

namespace clsweep::capture {

// What is known of a kernel so far.
struct KernelFindings {
  enum class Stage { none, saved, tried, diagnosed, finished };
  Stage stage = Stage::none;
  bool has_files = false;
  std::optional<LaunchConstraint> constraint;  // With `bytes`, if it can be searched.
  Bytes bytes;
  bool is_racy = false;
  std::optional<Advice> advice;
  std::string note;
  std::optional<DiagnosedLaunch> diagnosed;  // Its own launch.
};

inline Limit limit_of(const KernelFindings& findings) {
  return findings.diagnosed ? findings.diagnosed->diagnosis.limit.value_or(Limit::unknown) : Limit::unknown;
}

struct KernelJob {
  std::filesystem::path stem;    // Of its files.
  std::vector<SavedCall> calls;  // The first goes into its files.
  Seconds time{};                // Of all its calls with that launch.

  // They are kept in the spool, where they outlast a crash and the end of the budget.
  [[nodiscard]] KernelFindings findings() const;
  void keep(const KernelFindings& findings) const;
};
void to_json(Json& json, const KernelJob& job);
void from_json(const Json& json, KernelJob& job);

// The job of a supervised worker. Its input has `arguments`, `device` and `kernels`; under a budget `start`,
// by `steady_now`; and for a search `output`.
Json replay_kernels(Worker& worker);

}  // namespace clsweep::capture
