#pragma once
// One launch configuration for several devices: the one whose worst device keeps most of its own peak. Only
// launches that every device has measured are candidates; a cliff could hide between any two.

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/findings/findings.hpp"

namespace clsweep {

// How the count of workgroups is chosen, in the order of preference among equals.
enum class RuleKind { per_compute_unit, cover_array, fixed };
constexpr auto names_of(RuleKind) {
  return std::to_array<std::string_view>({"per_compute_unit", "cover_array", "fixed"});
}

struct GroupRule {
  RuleKind kind;
  std::optional<Workgroups> count;  // In all, or for each compute unit; nothing to cover the array.

  friend auto operator<=>(const GroupRule&, const GroupRule&) = default;
};

struct Configuration {
  GroupRule rule;
  WorkKey variant;  // No method or array, and nothing in which the devices differ.
  GroupSize group_size;
  std::optional<Shape> shape;  // Of a group of several dimensions.

  friend auto operator<=>(const Configuration&, const Configuration&) = default;
};

struct DeviceOutcome {
  Pick chosen;
  Pick peak;  // Over all of the device's variants.

  [[nodiscard]] Share share() const {
    return Share{std::min(1.0, chosen.point.bandwidth / peak.point.bandwidth)};
  }
};

struct Recommendation {
  Configuration configuration;
  Share worst_share;
  std::vector<DeviceOutcome> devices;
  std::vector<DeviceKey> missing;  // Devices that did not run this kernel and type.
  // Where the figures scatter: by how much, and how many other configurations that could make as good.
  std::optional<Share> scatter;
  std::size_t ties = 0;
  // The lengths that it is for: those nearer to its own arrays than to another recommendation's.
  Elements from;
  std::optional<Elements> below;
};

// For one job, from the shortest lengths to the longest.
using Ranges = std::vector<Recommendation>;

// A kernel and type. First passes and whole reductions are jobs apart, and so is each way of timing calls.
struct JobAdvice {
  WorkKey job;
  Ranges common;  // Empty if the devices have no launch in common.
};

struct Advice {
  std::vector<JobAdvice> jobs;
  std::optional<Workgroups> most_groups;
};

// Without the variants that gave a wrong result on a device, and without figures that are not those of memory
// where it has others on such arrays.
std::vector<Series> trusted_series(std::span<const Row> rows);

// The result points into `series`, which is in the order of group_series. An InputError if no row has a
// launch.
Advice recommend(SeriesSpan series, const std::set<DeviceKey>& all_devices,
                 std::optional<Workgroups> most_groups);

// What is best for each model of device alone, by its name.
std::map<std::string, Ranges> own_ranges(SeriesSpan series, const WorkKey& job,
                                         std::optional<Workgroups> most_groups);

// A C99 header with a function for each job that picks the launch by device and length. `guard` may be any
// text.
std::string launch_header(const Advice& advice, SeriesSpan series, const std::string& guard);

}  // namespace clsweep
