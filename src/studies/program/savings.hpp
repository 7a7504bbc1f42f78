#pragma once
// What to do about a program, ranked by the wall time that it saves. No instant is in two savings.

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "studies/program/folder.hpp"

namespace clsweep::capture {

// A `launch` was run and checked. An `access` is a change to the source that nobody has tried, so its saving
// is an upper bound. So is that of a launch which was proven for only some of the calls.
enum class KernelChange { launch, access };
constexpr auto names_of(KernelChange) {
  return std::to_array<std::string_view>({"launch", "access"});
}

struct KernelSaving {
  KernelChange change = KernelChange::launch;
  std::string label;
  KernelRow row;
  bool follows_launch = false;  // What its launch saves is in the list too, and has been taken off.
};

struct Saving {
  std::variant<WasteRow, KernelSaving> cause;
  Seconds saves{};

  [[nodiscard]] std::string_view kind() const;
  [[nodiscard]] bool is_upper_bound() const;
};

struct Ranking {
  Seconds whole{};  // The wall time less ours. With no account, the time of the kernels.
  // Both have the largest first, and none that saves under `least_saving`. The second would change the
  // program's results, so they count for nothing until the user has judged them.
  std::vector<Saving> advice;
  std::vector<Saving> if_folded;
  Seconds applied{};             // What the launches among the advice save that `capture --apply` can give.
  bool kernels_overlap = false;  // Each other or the host's work, enough to lessen a saving.

  [[nodiscard]] Share share_of(Seconds time) const { return Share{whole > Seconds{} ? time / whole : 0}; }
  // What is left of the whole: after the advice that is no bound, and after all of it.
  [[nodiscard]] Seconds time_after() const;
  [[nodiscard]] Seconds least_time_after() const;
  // Whether it has this change to this row's launch or source.
  [[nodiscard]] bool lists(const KernelRow& row, KernelChange change) const;
};

inline constexpr Share least_saving{0.02};

Ranking ranked_advice(const Profile& profile);

// Of a row with a best launch, to be expected in the program. With no times from there, it is the replay's.
double expected_gain(const KernelRow& row);

// How the program's calls of a row with a best launch took their time, beside its replay.
enum class InProgram { alike, slower, faster };
InProgram against_replay(const KernelRow& row);

// How many times as fast a change to its source could make it. Nothing unless its limit names one.
std::optional<double> access_bound(const KernelRow& row);

// The account's rows less ours and the idle ones, the largest first.
std::vector<AccountRow> largest_activities(const ProgramTime& time);

}  // namespace clsweep::capture
