#pragma once
// Rows sorted into curves.

#include <optional>
#include <span>
#include <vector>

#include "core/row.hpp"

namespace clsweep::analyze {

// The loss that `compare` and `fleet` let pass.
inline constexpr Share default_tolerance{0.05};

// The shape of a launch. Other tools' files may give only the work-items.
struct Launch {
  WorkItems work_items;
  std::optional<Workgroups> groups;
  std::optional<GroupSize> group_size;

  friend auto operator<=>(const Launch&, const Launch&) = default;
};

inline Launch launch_of(const Row& row) {
  return {row.work_items, row.groups, row.group_size};
}

struct Measured {
  Launch launch;
  Gbps bandwidth;
  std::optional<Interval> interval;
  Flags flags;
};

// The ok rows of one device and one kind of work.
struct Series {
  DeviceKey source;
  WorkKey work;
  std::optional<ComputeUnits> compute_units;
  std::optional<Gbps> pin;
  // Never empty; in the order of their launches, each launch once. Of repeats the best counts, but a winner
  // that `tune` measured again replaces the sample that made it one.
  std::vector<Measured> points;
};

// Ordered by device, then work, so that the order of the rows does not matter.
std::vector<Series> group_series(std::span<const Row> rows);

// Each once, ascending.
std::vector<DeviceKey> devices_of(std::span<const Series> series);
std::vector<GroupSize> group_sizes_of(const Series& series);

// The points of one group size, by ascending count.
std::vector<Measured> points_of_size(const Series& series, GroupSize size);

// The best point at each count of work-items, ascending.
std::vector<Measured> best_by_work_items(const Series& series);
// The best point at each count of workgroups, ascending; empty where the file has no groups.
std::vector<Measured> best_by_groups(const Series& series);

// The series of one device, kernel and type: the variants and array sizes of one job. `series` must be in the
// order of group_series.
std::vector<std::span<const Series>> families_of(std::span<const Series> series);

// The series of one device. `series` must be in the order of group_series.
std::span<const Series> series_of(std::span<const Series> series, const DeviceKey& device);

// Some point has the flag.
bool has_flag(const Series& series, Flag flag);

// Flagged `fastest` or `leanest`.
inline bool is_winner(const Flags& flags) {
  return flags.has(Flag::fastest) || flags.has(Flag::leanest);
}

}  // namespace clsweep::analyze
