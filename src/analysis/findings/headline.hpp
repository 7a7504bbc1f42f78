#pragma once

// The first answer for each kernel of a device: its peak, and how few threads come close to it, with a plain
// variant and with the best one. It is the best that sweeps and searches hold together.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/curve/best.hpp"

namespace clsweep {

// The smallest launch, by one measure, that reaches the threshold's share of a peak.
struct Fewest {
  LaunchCount count;
  Pick pick;                   // As measured.
  std::uint64_t short_at = 0;  // The largest count below it that surely falls short; 0 if none was tried.
  // Unless the figures are too steady to matter: the smallest launches that may, and that surely do.
  struct Doubt {
    Measured from;
    std::optional<Measured> to;
  };
  std::optional<Doubt> doubt;

  [[nodiscard]] std::uint64_t measured() const { return count_of(pick.point, count); }
  [[nodiscard]] std::uint64_t at_least() const { return doubt ? count_of(doubt->from, count) : measured(); }
  [[nodiscard]] std::optional<std::uint64_t> at_most() const;
  // The smallest count that was tried is enough, and a smaller one could be launched.
  [[nodiscard]] bool is_upper_bound() const;
};

// The two may be different launches, of different variants.
struct Lean {
  Fewest groups;  // By work-items where the file has no groups.
  Fewest work_items;

  [[nodiscard]] bool is_one_launch() const {
    return groups.pick.point.launch.work_items == work_items.pick.point.launch.work_items;
  }
};

// What one work-item of a built-in kernel asks of each array before it waits.
struct Depth {
  Unroll accesses;
  Bytes each;

  [[nodiscard]] Bytes in_flight() const { return each * accesses.value; }
};

std::optional<Depth> depth_of(const WorkKey& work);

struct Headline {
  WorkKey job;
  SeriesList rivals;
  Pick fastest;  // From a cache only if all are.
  Lean best;
  // Where a sweep has the kernel with one element in flight and no hints, beside other variants: the most
  // that it gave, and what it needs if that reaches the threshold.
  std::optional<Pick> plain_peak;
  std::optional<Lean> plain;
  // Where it names a launch of a captured kernel that is not the program's own: the notes of those launches.
  std::optional<std::set<std::string>> conditions;

  [[nodiscard]] const DeviceKey& source() const { return fastest.series->source; }
  [[nodiscard]] Share threshold() const { return fastest.series->found.threshold; }
  [[nodiscard]] bool plain_is_best() const { return plain && plain->groups.pick.is(best.groups.pick); }
  // The best variant keeps more in flight than the plain one, and beyond doubt needs fewer groups.
  [[nodiscard]] bool depth_pays() const;
  // Where the plain variant levels off just short of the threshold, with far fewer groups than it needs for
  // that.
  [[nodiscard]] std::optional<Measured> plain_knee() const;
  // Its true peak may lie beyond what was measured.
  [[nodiscard]] bool may_go_higher() const;
  // Where only the group's shape varies, and several were tried.
  [[nodiscard]] std::optional<Measured> slowest_shape() const;
  // Every launch that it names.
  [[nodiscard]] std::vector<Pick> picks() const;
};

// One for each job of one device's series.
std::vector<Headline> headlines_of(SeriesSpan series);

// Fills in `conditions` from that device's rows.
void add_conditions(std::vector<Headline>& headlines, const RowList& rows);

// A search's trail is no curve, so its scatter counts only at a point whose own samples disagreed.
Noise noise_at(const Pick& pick);

}  // namespace clsweep
