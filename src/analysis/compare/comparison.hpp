#pragma once
// The regression gate. docs/analysis.md gives its rules.

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/compare/matching.hpp"

namespace clsweep {

// From the best outcome for a gate to the worst.
enum class Change { same, faster, inconclusive, slower };
constexpr auto names_of(Change) {
  return std::to_array<std::string_view>({"same", "faster", "inconclusive", "slower"});
}

// Neighbouring points that changed alike.
struct Region {
  std::size_t points;
  Launch least;  // The smallest and the largest of each of the three counts.
  Launch most;
  Share change;  // The median.
};

struct MovedKnee {
  WorkItems base;
  WorkItems now;
};

struct SeriesChange {
  DeviceKey source;
  WorkKey work;
  std::optional<Bytes> per_wait;  // Where its rates stand for latencies.
  std::size_t points;
  Gbps base_peak;  // Both over the shared points.
  Gbps new_peak;
  Share median_change;
  PointPair worst;
  Change verdict = Change::same;
  std::optional<Region> region;  // The points that decided any verdict but `same`.
  std::size_t strays = 0;        // Points beyond the tolerance in a series that is the same.
  std::optional<MovedKnee> knee;
};

struct Gate {
  Share tolerance = default_tolerance;
  std::optional<Share> required;  // Of the baseline's points.
  // Nothing passes unless both finished.
  Completion baseline = Completion::finished;
  Completion new_run = Completion::finished;
};

struct Comparison : Circumstances {
  Gate gate;
  // Of the series; inconclusive too if the gate has not judged all that it should.
  Change verdict = Change::same;
  std::vector<SeriesChange> series;

  std::vector<WorkKey> replaced;
  std::size_t compared = 0;  // Lost points among them.

  bool noise_known = false;  // Else the tolerance alone has judged.

  [[nodiscard]] std::size_t baseline_points() const { return compared + only_in_base; }
  [[nodiscard]] bool covers_too_little() const {
    return gate.required && static_cast<double>(compared) <
                                gate.required->value * static_cast<double>(baseline_points()) * (1 - 1e-12);
  }
};

Comparison compare_runs(std::span<const std::vector<Row>> baselines, std::span<const Row> now,
                        const Gate& gate);

// Another model may fairly be unable to run a point.
inline bool fails_gate(const LostPoint& point) {
  return point.row.status != Status::skipped || point.same_model;
}

// A series is slower, or a lost point fails the gate.
bool is_regression(const Comparison& comparison);

}  // namespace clsweep
