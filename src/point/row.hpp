#pragma once

// One line of a sweep's CSV. Other tools' files are read too, so nearly anything may be absent. A file can
// have millions, so what rows share is held once.

#include <algorithm>
#include <span>

#include "files/provenance.hpp"
#include "files/status.hpp"
#include "point/point.hpp"

namespace clsweep {

enum class Timer { event, host };
constexpr auto names_of(Timer) {
  return std::to_array<std::string_view>({"event", "host"});
}

// The share of the peak that counts as saturated.
inline constexpr Share default_threshold{0.90};

// Holds the true median with a confidence of at least 90%.
struct Interval {
  Gbps low;
  Gbps high;
  friend bool operator==(const Interval&, const Interval&) = default;
};

// The shape of a launch. Other tools' files may give only the work-items.
struct Launch {
  WorkItems work_items;
  std::optional<Workgroups> groups;
  std::optional<GroupSize> group_size;
  std::optional<Shape> shape;  // Only where a group has several dimensions.
  friend auto operator<=>(const Launch&, const Launch&) = default;
};

// "256" or "16x16"; empty where the file does not say.
inline std::string group_text(const Launch& launch) {
  return launch.shape        ? describe(*launch.shape)
         : launch.group_size ? std::to_string(launch.group_size->value)
                             : "";
}

inline Launch launch_of(const Point& point) {
  return {point.groups * point.group_size, point.groups, point.group_size, point.shape};
}

// Whether `tune` wrote the rows. A file with no record of its run may hold a sweep beside a search's winners.
enum class Searched { no, perhaps, yes };

// What the rows of a series share.
struct SeriesFacts {
  std::shared_ptr<const Origin> origin;
  WorkKey work;
  std::optional<ComputeUnits> compute_units;
  std::optional<Gbps> pin;
  // Where the figure stands for a latency, so that `compare` can judge it: the bytes that one wait brings.
  std::optional<Bytes> per_wait;
  std::optional<ComputeUnits> reported_units;  // The driver's count, where it is not `compute_units`.
  Searched searched = Searched::no;
  bool says_whose_kernel =
      true;  // A file with no `launch` column does not tell a user's from a built-in one.
  friend auto operator<=>(const SeriesFacts&, const SeriesFacts&) = default;
};

// What the device gives the tuned built-in kernel whose mix of reads and writes is nearest to a user's
// kernel's.
struct Yardstick {
  std::string kernel;
  std::optional<Gbps> bandwidth;
  friend bool operator==(const Yardstick&, const Yardstick&) = default;
};

// What a kernel takes, where the driver tells.
struct Resources {
  std::optional<std::uint64_t> registers;  // Of a work-item.
  std::optional<Bytes> local_memory;       // Of a group.
  friend bool operator==(const Resources&, const Resources&) = default;
};

// How a figure came about. The rows of a file that does not say share one of these.
struct RowDetail {
  std::string timestamp;
  std::optional<Bytes> bytes_per_launch;
  std::optional<Seconds> seconds_per_launch;
  std::optional<std::uint64_t> samples;
  std::optional<Timer> timer;
  std::string note;
  Yardstick yardstick;
  Resources resources;
  std::optional<Seconds> timeout;  // Of a point that hung: the --timeout that it had.
  friend bool operator==(const RowDetail&, const RowDetail&) = default;
};

struct Row {
  std::shared_ptr<const SeriesFacts> series;
  Launch launch;
  std::optional<Gbps> bandwidth;  // Present exactly when the status is ok.
  std::optional<Interval> interval;
  Status status = Status::ok;
  Flags flags;
  std::shared_ptr<const RowDetail> detail = std::make_shared<RowDetail>();

  [[nodiscard]] const DeviceKey& source() const { return series->origin->source; }
  [[nodiscard]] const WorkKey& work() const { return series->work; }
  [[nodiscard]] const std::string& note() const { return detail->note; }
};

using RowList = std::vector<const Row*>;

inline RowList list_of(std::span<const Row> rows) {
  RowList list(rows.size());
  std::ranges::transform(rows, list.begin(), [](const Row& row) { return &row; });
  return list;
}

}  // namespace clsweep
