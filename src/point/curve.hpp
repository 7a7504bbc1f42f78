#pragma once

// The points of one curve.

#include <functional>
#include <map>
#include <span>

#include "point/row.hpp"

namespace clsweep {

struct Measured {
  Launch launch;
  Gbps bandwidth;
  std::optional<Interval> interval;
  Flags flags;
};

// In the order of their launches, each launch once.
using Points = std::span<const Measured>;
using SomePoints = std::vector<std::reference_wrapper<const Measured>>;

// Each once, ascending.
std::vector<GroupSize> group_sizes_of(Points points);
// By ascending count.
std::map<GroupSize, SomePoints> points_by_size(Points points);
// The best point at each count of work-items, ascending.
SomePoints best_by_work_items(Points points);
// The best point at each count of workgroups, ascending; empty where the file has no groups.
SomePoints best_by_groups(Points points);

// Flagged `fastest` or `leanest`.
inline bool is_winner(const Flags& flags) {
  return flags.has(Flag::fastest) || flags.has(Flag::leanest);
}

}  // namespace clsweep
