#pragma once
// Devices side by side: which is faster with an equally large launch, and where that changes.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/curve/series.hpp"

namespace clsweep {

// The shares of its own peak at which each device's needs are given.
inline constexpr std::array milestones{Share{0.50}, Share{0.90}, Share{0.95}};

// A range of counts over which one device leads.
struct LeadRange {
  std::uint64_t from;
  std::uint64_t to;
  const Series* leader;   // Null if the fastest two are level.
  double most;            // The largest ratio of the fastest to the next.
  bool is_apart = false;  // At its first count, the intervals of those two do not meet.
};

// The lead changes hands between two counts.
struct Crossing {
  std::uint64_t after;
  std::uint64_t before;
  const Series* new_leader;
};

struct Contrast {
  LaunchCount launch_count;
  bool interpolated;              // The devices share too few counts to be compared at those alone.
  std::vector<LeadRange> ranges;  // Ascending; empty if no count can be compared.
  std::vector<Crossing> crossings;
};

// Series that did the same work, each on another device.
struct Peers {
  WorkKey work;  // Without layout, method and array size, which suit each device.
  SeriesList members;
};

// A type that a file does not give is the kernel's only one in the other files.
class SoleTypes {
 public:
  explicit SoleTypes(const SeriesList& series);
  [[nodiscard]] WorkKey filled_in(WorkKey work) const;

 private:
  std::map<std::string, std::set<std::string>> types_;
};

// A width or unroll that a file does not give is 1. Of several like series on a device, a whole curve with a
// knee, on the largest arrays, takes part.
std::vector<Peers> peers_of(const SeriesList& series);

// 3%, or what the two curves' noise explains.
Share level_within(const Noise& one, const Noise& other);

// Nothing unless both are known.
std::optional<bool> are_apart(const std::optional<Interval>& faster, const std::optional<Interval>& slower);

// Equal counts of workgroups are compared only in equal sizes. `members` has two series or more.
Contrast contrast_of(std::span<const Series* const> members, LaunchCount launch_count,
                     std::uint64_t up_to = UINT64_MAX);

// The best launch at each count. One just past a cliff is often alone at its count, and is left out. So is a
// count of workgroups that the leading size of group skips, unless it is faster.
std::vector<Measured> envelope_of(const Series& series, LaunchCount launch_count);

struct DevicePair {
  const Series* first;
  const Series* second;
  std::vector<Contrast> contrasts;  // Never empty.
};

// Among each set of peers. Up to four devices meet in every pair; more each meet the fastest.
std::vector<DevicePair> device_pairs(SeriesSpan series);

}  // namespace clsweep
