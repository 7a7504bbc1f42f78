#pragma once

// The best point of several series of one device. Every command takes its peaks and winners from here.

#include <functional>
#include <optional>

#include "analysis/curve/series.hpp"

namespace clsweep {

// A point, and the series that it lies in.
struct Pick {
  const Series* series;
  Measured point;

  // Nothing for a figure from a cache.
  [[nodiscard]] std::optional<Share> pin_share() const;
  // Nothing unless the series was timed by calls.
  [[nodiscard]] std::optional<Seconds> call_time() const;
  [[nodiscard]] bool is(const Pick& other) const {
    return series == other.series && point.launch == other.point.launch;
  }
};

inline Pick own_peak(const Series& series) {
  return {&series, series.found.peak};
}

using PointFilter = std::function<bool(const Series&, const Measured&)>;

inline bool any_point(const Series&, const Measured&) {
  return true;
}

inline bool from_memory(const Series&, const Measured& point) {
  return !is_not_memory(point.flags);
}

// Figures from a cache count only if there are no others, and those that are set aside never. A search's
// winner was measured again, and stands for its many other samples, however lucky.
std::optional<Pick> fastest_of(const SeriesList& series, const PointFilter& admits = any_point);

// The smallest count, of work-items where there are no groups; of equally few the fastest, as at a series'
// knee.
std::optional<Pick> leanest_of(const SeriesList& series, const PointFilter& admits,
                               LaunchCount count = LaunchCount::workgroups);

std::optional<Pick> fewest_work_items(const SeriesList& series, Gbps to_reach);

}  // namespace clsweep
