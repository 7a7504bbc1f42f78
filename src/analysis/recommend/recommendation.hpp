#pragma once
// One launch configuration for several devices: the one whose worst device keeps most of its own peak. Only
// launches that every device has measured are candidates; a cliff could hide between any two.

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/curve/best.hpp"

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
  // It changes a captured program's launch. That was checked only on the calls that were captured.
  [[nodiscard]] bool is_conditional() const {
    return chosen.series->conditions && !chosen.point.flags.has(Flag::captured);
  }
  [[nodiscard]] std::string condition() const {
    return is_conditional() ? chosen.series->conditions->at(chosen.point.launch) : "";
  }
  // Its curve was still rising where the grid ends.
  [[nodiscard]] bool may_lose_more() const {
    return peak.series->found.verdict == Verdict::still_rising && peak.series->kind == SeriesKind::sweep &&
           peak.series->completion == Completion::finished;
  }
};

// `too_slow`: it leaves a device under half of its peak. `within_noise`: others may be as good.
enum class Endorsement { advised, too_slow, within_noise };
constexpr auto names_of(Endorsement) {
  return std::to_array<std::string_view>({"advised", "too_slow", "within_noise"});
}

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
  Endorsement endorsement = Endorsement::advised;
  bool own_variants = false;  // The devices differ in theirs.
  // A search tries few counts, so the best below a limit on the groups may be far below that limit.
  bool more_groups_may_help = false;
};

// For one job, from the shortest lengths to the longest.
using Ranges = std::vector<Recommendation>;

// A kernel and type. First passes and whole reductions are jobs apart, and so is each way of timing calls.
struct JobAdvice {
  WorkKey job;
  Ranges common;                    // Empty if the devices have no launch in common.
  std::vector<SeriesList> devices;  // What each has measured of it.
};

struct Advice {
  std::vector<JobAdvice> jobs;
  std::optional<Workgroups> most_groups;
};

// Without unproven series, the variants that gave a wrong result on a device, and figures that are not those
// of memory where it has others on such arrays.
std::vector<Series> trusted_series(std::span<const Row> rows);

// The result points into `series`, which is in the order of group_series.
Advice recommend(SeriesSpan series, const std::set<DeviceKey>& all_devices,
                 std::optional<Workgroups> most_groups);

// For one job, of which each list holds one device's series.
Ranges ranges_of(const std::vector<SeriesList>& devices, std::optional<Workgroups> most_groups);

// A launch that a program should pick by device and length.
struct LaunchRule {
  std::optional<std::string> model;  // Nothing for the fall-back, which any other device takes.
  std::optional<Elements> below;
  WorkKey work;
  GroupRule groups;
  bool as_given;  // Nothing says how the kernel shares out its elements, so the count must not be adapted.
  Shape shape;
  Share share_of_peak;  // Zero for the fall-back.
};

// Each model's own best, then the fall-back. Empty if no launch has few enough groups.
std::vector<LaunchRule> launch_rules(const JobAdvice& job, std::optional<Workgroups> most_groups);

}  // namespace clsweep
