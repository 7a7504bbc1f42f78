#pragma once
// Devices side by side: which is faster with an equally large launch, and where that changes.

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "curves/series.hpp"

namespace clsweep {

// The shares of its own peak at which each device's needs are given.
inline constexpr std::array milestones{Share{0.50}, Share{0.90}, Share{0.95}};

enum class LaunchCount { workgroups, work_items };
constexpr auto names_of(LaunchCount) {
  return std::to_array<std::string_view>({"workgroups", "work_items"});
}

enum class Leader { neither, first, second };

// A range of counts over which one device leads.
struct Stretch {
  std::uint64_t from;
  std::uint64_t to;
  Leader leader;
  double most;  // The largest ratio of the faster to the slower.
};

// The lead changes hands between two counts.
struct Crossing {
  std::uint64_t after;
  std::uint64_t before;
  Leader new_leader;
};

struct Contrast {
  LaunchCount launch_count;
  Share level_within;              // 3%, or what the two curves' noise explains.
  bool interpolated;               // The devices share too few counts to be compared at those alone.
  std::vector<Stretch> stretches;  // Ascending; never empty.
  std::vector<Crossing> crossings;
};

struct DevicePair {
  const Series* first;
  const Series* second;
  std::vector<Contrast> contrasts;  // Never empty.
};

// Pairs series of one kernel, type, width, unroll and hints on different devices; of several such series on a
// device, the fastest on its largest arrays. Up to four devices meet in every pair; more each meet the
// fastest.
std::vector<DevicePair> device_pairs(SeriesSpan series);

}  // namespace clsweep
