#pragma once
// How much of each stretch of a run went to each activity, in memory that does not grow with the run.

#include <vector>

#include "base/names.hpp"
#include "studies/program/spans.hpp"

namespace clsweep::capture {

using TimeByActivity = ByName<Activity, Seconds>;

class TimeBins {
 public:
  // For time that has no activity yet.
  void add(Instant start, Instant end, Activity activity);
  // For time that has: takes it from the activities that rank below this one, in proportion. That is exact
  // but for the bins at its two ends.
  void correct(Instant start, Instant end, Activity activity);

  // Of equal slices up to `end`, which is that of all that was added.
  [[nodiscard]] std::vector<TimeByActivity> slices(std::size_t count, Instant end) const;

 private:
  template <class Visit>
  void each_bin(Instant start, Instant end, const Visit& visit);

  Instant width_ = 1024;
  std::vector<TimeByActivity> bins_ = std::vector<TimeByActivity>(4096);
};

}  // namespace clsweep::capture
