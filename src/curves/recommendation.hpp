#pragma once
// One launch configuration for several devices: the one whose worst device keeps most of its own peak. Only
// launches that every device has measured are candidates; a cliff could hide between any two.

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "curves/findings.hpp"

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
  WorkKey variant;  // No method or array; no layout if each device keeps its own.
  GroupSize group_size;

  friend auto operator<=>(const Configuration&, const Configuration&) = default;
};

struct DeviceOutcome {
  Pick chosen;
  Pick peak;  // Over all of the device's variants.

  [[nodiscard]] Share share() const { return Share{chosen.point.bandwidth / peak.point.bandwidth}; }
};

struct Recommendation {
  Configuration configuration;
  Share worst_share;
  std::vector<DeviceOutcome> devices;
  std::vector<DeviceKey> missing;  // Devices that did not run this kernel and type.
  // Where the figures scatter: by how much, and how many other configurations that could make as good.
  std::optional<Share> scatter;
  std::size_t ties = 0;
  bool own_layouts = false;  // The devices share no launch in any one layout.
};

struct Advice {
  std::vector<Recommendation> recommendations;  // One for each kernel and type.
  std::vector<WorkKey> without_common_launch;   // Kernel and type only.
};

// Without the variants that gave a wrong result on a device, and without figures that are not those of memory
// where it has others.
std::vector<Series> trusted_series(std::span<const Row> rows);

// The result points into `series`, which is in the order of group_series. An InputError if nothing can be
// recommended.
Advice recommend(SeriesSpan series, const std::set<DeviceKey>& all_devices);

}  // namespace clsweep
