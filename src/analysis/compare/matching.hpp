#pragma once
// Pairs the points of a new run with those of its baselines, whatever the host, driver or order of rows.

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analysis/curve/series.hpp"

namespace clsweep {

struct PointPair {
  Launch launch;
  Gbps base;  // The median of the baselines.
  Gbps now;
  // How large a change the intervals and the spread of the baselines explain; nothing if there are neither.
  std::optional<Share> noise;
  bool winner = false;  // Of a search, in the new run.
  // The larger change of the interval's two ends, if each side has one.
  std::optional<Share> change_of_ends;

  [[nodiscard]] Share change() const { return Share{now / base - 1}; }
};

struct MatchedSeries {
  DeviceKey source;  // The new run's.
  WorkKey work;
  std::optional<Bytes> per_wait;
  std::vector<PointPair> points;  // Never empty; in the order of their launches.
  std::vector<Measured> base;     // The same points as two curves.
  std::vector<Measured> now;
};

// A row of the new run that is wrong or failed, or that was ok in a baseline and no longer is.
struct LostPoint {
  Row row;
  bool was_ok = false;
  bool same_model = false;
};

// Why two files have no point in common.
struct NoCommonPoint {
  enum class Cause { new_has_no_figure, no_such_model, baseline_has_no_figure, namesakes, other_points };
  // The two sides share no value of it.
  struct Column {
    std::string_view name;
    std::set<std::string> base;
    std::set<std::string> now;
  };
  Cause cause;
  std::vector<Column> columns;
};

// What is known of two runs beside their paired points.
struct Circumstances {
  std::vector<LostPoint> lost;
  std::size_t only_in_base = 0;  // Points that are ok on one side, and have no partner.
  std::size_t only_in_new = 0;
  // Likely causes of a change: the drivers and models of the baseline and of the new run where they differ,
  // and the new run's throttled points.
  std::set<std::pair<std::string, std::string>> changed_drivers;
  std::set<std::pair<std::string, std::string>> changed_models;
  std::size_t throttled = 0;
  std::optional<NoCommonPoint> mismatch;  // Then there is nothing to judge.
};

struct Matching : Circumstances {
  std::vector<MatchedSeries> series;
  // Variants of the baseline in whose place the new run has others of the same kernel and type. A search
  // tries other variants each time, and a sweep finds its deep variant by trial, so those count only if the
  // best figure is lower.
  struct Replaced {
    WorkKey variant;
    Share change_of_best;
    bool by_search;
  };
  std::vector<Replaced> replaced;
};

// Each device of the new run meets the baselines of its own model or, if there are none, those of the only
// model.
Matching match_points(std::span<const std::vector<Row>> baselines, std::span<const Row> now);

}  // namespace clsweep
