#pragma once

// The points of one curve.

#include <functional>
#include <map>
#include <span>

#include "base/lists.hpp"
#include "point/row.hpp"

namespace clsweep {

struct Measured {
  Launch launch;
  Gbps bandwidth;
  std::optional<Interval> interval;
  Flags flags;
  // Unproven, or noisy and above the peak that the other points bear out. It is drawn, and counts for
  // nothing.
  bool set_aside = false;

  [[nodiscard]] bool is_proven() const { return !flags.has(Flag::unproven); }
};

// A noisy point counts towards the peak with the low end of its interval only. An unproven one is
// returned only if all are.
const Measured& peak_of(std::span<const Measured> points);
// All but that peak may be set aside.
void set_aside_lucky_points(std::span<Measured> points);

// In the order of their launches, each launch once.
using Points = std::span<const Measured>;
using SomePoints = std::vector<std::reference_wrapper<const Measured>>;

// Each once, ascending.
std::vector<GroupSize> group_sizes_of(Points points);
// These three leave out the points that are set aside. By ascending count.
std::map<GroupSize, SomePoints> points_by_size(Points points);
// The best point at each count. There are none by groups where the file has no groups.
SomePoints best_by_work_items(Points points);
SomePoints best_by_groups(Points points);
// The two measures of a launch's size.
enum class LaunchCount { workgroups, work_items };
constexpr auto names_of(LaunchCount) {
  return std::to_array<std::string_view>({"workgroups", "work_items"});
}

inline std::uint64_t count_of(const Measured& point, LaunchCount count) {
  return count == LaunchCount::workgroups ? point.launch.groups.value_or(Workgroups{}).value
                                          : point.launch.work_items.value;
}

inline SomePoints best_by(Points points, LaunchCount count) {
  return count == LaunchCount::workgroups ? best_by_groups(points) : best_by_work_items(points);
}

// Flagged `fastest` or `leanest`.
inline bool is_winner(const Flags& flags) {
  return flags.has(Flag::fastest) || flags.has(Flag::leanest);
}

}  // namespace clsweep
