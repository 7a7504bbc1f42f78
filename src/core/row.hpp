#pragma once
// One line of the CSV. Other tools' files are read too, so nearly anything may be absent, and the labels of
// a series are text: such a file may name a type or layout that clsweep does not have.

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/names.hpp"
#include "core/units.hpp"

namespace clsweep {

enum class Status { ok, skipped, wrong, failed };
constexpr auto names_of(Status) {
  return std::to_array<std::string_view>({"ok", "skipped", "wrong", "failed"});
}

enum class Timer { event, host };
constexpr auto names_of(Timer) {
  return std::to_array<std::string_view>({"event", "host"});
}

enum class Flag { cached, noisy, throttled, above_pin, unchecked, fastest, leanest };
constexpr auto names_of(Flag) {
  return std::to_array<std::string_view>(
      {"cached", "noisy", "throttled", "above_pin", "unchecked", "fastest", "leanest"});
}

class Flags {
 public:
  void set(Flag flag, bool on = true) { bits_.set(static_cast<std::size_t>(flag), on); }
  [[nodiscard]] bool has(Flag flag) const { return bits_.test(static_cast<std::size_t>(flag)); }
  friend bool operator==(const Flags&, const Flags&) = default;

 private:
  std::bitset<names_of(Flag{}).size()> bits_;
};

inline bool is_not_memory(const Flags& flags) {
  return flags.has(Flag::cached) || flags.has(Flag::above_pin);
}

inline std::vector<std::string_view> flag_names(const Flags& flags) {
  std::vector<std::string_view> words;
  for (const Flag flag : values_of<Flag>())
    if (flags.has(flag))
      words.push_back(name(flag));
  return words;
}

// "cached noisy"
inline std::string describe(const Flags& flags) {
  return join(flag_names(flags), " ");
}

// Which device a row came from.
struct DeviceKey {
  std::string host;
  std::string device;
  std::string device_id;

  friend auto operator<=>(const DeviceKey&, const DeviceKey&) = default;
};

// What was run. With a DeviceKey it names a series.
struct WorkKey {
  std::string kernel;
  std::string type;
  std::optional<Width> width;
  std::optional<Unroll> unroll;
  std::string layout;
  std::string hints;
  std::string method;
  std::optional<Bytes> array;

  friend auto operator<=>(const WorkKey&, const WorkKey&) = default;
};

// Holds the true median with a confidence of at least 90%.
struct Interval {
  Gbps low;
  Gbps high;

  friend bool operator==(const Interval&, const Interval&) = default;
};

struct Row {
  std::string timestamp;
  DeviceKey source;
  std::string platform;
  std::string driver;
  std::optional<ComputeUnits> compute_units;
  WorkKey work;
  std::optional<Workgroups> groups;
  std::optional<GroupSize> group_size;
  WorkItems work_items;
  std::optional<Bytes> bytes_per_launch;
  std::optional<Seconds> seconds_per_launch;
  std::optional<std::uint64_t> samples;
  std::optional<Gbps> bandwidth;  // Present exactly when the status is ok.
  std::optional<Interval> interval;
  std::optional<Gbps> pin;
  std::optional<Timer> timer;
  Status status = Status::ok;
  Flags flags;
  std::string note;

  friend bool operator==(const Row&, const Row&) = default;
};

}  // namespace clsweep
