#pragma once
// What changed from one run of a program to another. With one run of each there is no scatter to judge a time
// by, so only results are findings.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "studies/program/folder.hpp"

namespace clsweep::capture {

template <class Value>
struct BeforeAndAfter {
  Value before{};
  Value after{};
};

// Nothing unless both times are known.
std::optional<double> gain_between(Seconds before, Seconds after);

struct ActivityDelta {
  Activity activity;
  BeforeAndAfter<Seconds> seconds;
};

// A kernel with all of its launches. In a run that lacks it, it has no rows.
struct KernelDelta {
  BeforeAndAfter<ListedKernel> runs;
  std::uint64_t advised_calls = 0;  // Those of the second run that took a launch which the first advised.
  std::optional<double> foretold_gain;

  [[nodiscard]] const ListedKernel& either() const {
    return runs.before.rows.empty() ? runs.after : runs.before;
  }
  [[nodiscard]] BeforeAndAfter<std::uint64_t> calls() const;
  [[nodiscard]] std::optional<double> gain() const {
    return gain_between(runs.before.time(), runs.after.time());
  }
};

// The bytes that the program read from the device. The first two are known; the rest say why that is not.
enum class ReadBack { same, different, no_account, not_hashed, partly_hashed, cut_short, nothing_read };
constexpr auto names_of(ReadBack) {
  return std::to_array<std::string_view>(
      {"same", "different", "no_account", "not_hashed", "partly_hashed", "cut_short", "nothing_read"});
}

// Why the times may differ for another reason than the change.
enum class RunCaution {
  other_command,
  other_device,
  other_cache,
  saved_before,
  saved_after,
  untimed_commands
};
constexpr auto names_of(RunCaution) {
  return std::to_array<std::string_view>(
      {"other_command", "other_device", "other_cache", "saved_before", "saved_after", "untimed_commands"});
}

struct RunComparison {
  // These three need an account of both runs.
  std::optional<BeforeAndAfter<ProgramRow>> programs;
  BeforeAndAfter<Seconds> own_seconds;    // The wall time less ours.
  std::vector<ActivityDelta> activities;  // Without ours. The largest change first.

  std::optional<Seconds> foretold_saving;  // Of the wall time, by the advised launches that were taken.
  std::vector<KernelDelta> kernels;        // The largest change first.
  ReadBack read_back = ReadBack::no_account;
  std::set<RunCaution> cautions;

  [[nodiscard]] std::optional<double> gain() const {
    return gain_between(own_seconds.before, own_seconds.after);
  }
  [[nodiscard]] std::optional<double> foretold_gain() const;
  // Only the second run failed, or it failed in another way.
  [[nodiscard]] bool fails_anew() const;
  [[nodiscard]] Outcome outcome() const;
};

bool is_a_programs_folder(const std::filesystem::path& path);

RunComparison compare_profiles(const Profile& before, const Profile& after);

std::string run_comparison_text(const RunComparison& comparison);
std::string run_comparison_markdown(const RunComparison& comparison);
std::string run_comparison_json(const RunComparison& comparison);

}  // namespace clsweep::capture
