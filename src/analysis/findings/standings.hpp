#pragma once

// Of each kernel that several devices ran, each with its best variant: who has the highest peak, who needs
// least, and who leads while the curves rise.

#include <optional>
#include <vector>

#include "analysis/findings/contrast.hpp"
#include "analysis/findings/headline.hpp"

namespace clsweep {

enum class RankOutcome { winner, tie, unclear };
constexpr auto names_of(RankOutcome) {
  return std::to_array<std::string_view>({"winner", "tie", "unclear"});
}

struct PeakRanking {
  RankOutcome outcome;
  std::vector<Pick> order;    // The highest first.
  std::vector<Pick> highest;  // The first, and those that are level with it.
  bool is_rough;              // The figures of the first two scatter.
  SeriesList may_go_higher;
};

// One needs fewer only if each other was seen to fall short with as many.
struct NeedRanking {
  LaunchCount count;
  RankOutcome outcome;
  SeriesList fewest;                     // Those that may need the least.
  std::optional<std::uint64_t> at_most;  // What the first of them needs.
  bool is_exact;
  std::optional<std::uint64_t> against;  // Of two devices, what the other needs, if that is exact.
};

// In what the devices' figures are not alike. With `variant`, some file does not give its type or width. With
// `effort`, only some devices had a search, or a deep variant.
enum class Difference { variant, effort, method, array_size };
constexpr auto names_of(Difference) {
  return std::to_array<std::string_view>({"variant", "effort", "method", "array_size"});
}

// Each device's best launch of a sweep with this many workgroups.
struct EqualGroups {
  Workgroups groups;
  std::vector<Pick> order;  // The fastest first; two or more.
  RankOutcome outcome;

  [[nodiscard]] Share lead() const { return Share{order[0].point.bandwidth / order[1].point.bandwidth - 1}; }
};

// One variant at equal work-items, up to the last knee.
struct SameVariant {
  Peers peers;
  Contrast contrast;
  bool is_noisy;  // The figures of some curve scatter.
};

struct Ranking {
  WorkKey job;
  std::vector<Headline> members;  // One for each device.
  std::vector<Difference> differences;
  PeakRanking peaks;
  std::vector<NeedRanking> needs;  // Empty where no device's launches vary enough.
  std::vector<EqualGroups> equal_groups;
  std::optional<SameVariant> lead;
};

struct Standings {
  std::vector<Ranking> rankings;
  std::vector<DeviceKey> not_compared;  // They share no kernel with figures from memory with another.
};

Standings standings_of(SeriesSpan series);

}  // namespace clsweep
