#pragma once

// Of a few kernels that several devices ran: who has the highest peak, who needs least, and who leads while
// the curves rise.

#include <optional>
#include <vector>

#include "analysis/findings/contrast.hpp"

namespace clsweep {

enum class RankOutcome { winner, tie, unclear };
constexpr auto names_of(RankOutcome) {
  return std::to_array<std::string_view>({"winner", "tie", "unclear"});
}

struct PeakRanking {
  RankOutcome outcome;
  SeriesList order;    // The highest first.
  SeriesList highest;  // The first, and those that are level with it.
  bool is_rough;       // The figures of the first two scatter.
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

// In what peers are not alike after all. With `variant`, some file does not give its type or width.
enum class Difference { variant, layout, method, array_size };
constexpr auto names_of(Difference) {
  return std::to_array<std::string_view>({"variant", "layout", "method", "array_size"});
}

struct Ranking {
  Peers peers;
  std::vector<Difference> differences;
  PeakRanking peaks;
  // These are empty unless some curve has a shape.
  std::vector<NeedRanking> needs;
  Contrast lead{};        // At equal work-items, up to the last knee.
  bool is_noisy = false;  // The figures of some curve scatter.
};

struct Standings {
  std::vector<Ranking> rankings;        // Up to three, which cover the most devices and kernels.
  std::vector<DeviceKey> not_compared;  // They share no curve from memory with another.
};

Standings standings_of(SeriesSpan series);

}  // namespace clsweep
