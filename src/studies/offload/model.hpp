#pragma once
// What `offload` measures about one job, and what it concludes.

#include <array>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/device_info.hpp"
#include "files/provenance.hpp"
#include "files/status.hpp"
#include "measure/link.hpp"
#include "studies/offload/job.hpp"

namespace clsweep::offload {

// In the order in which a program goes through them.
enum class Phase {
  platform,
  context,
  build,
  allocate,
  first_touch,
  upload,
  launch,
  kernel,
  reduction,
  download,
  release,
  shutdown
};
constexpr auto names_of(Phase) {
  return std::to_array<std::string_view>({"platform", "context", "build", "allocate", "first_touch", "upload",
                                          "launch", "kernel", "reduction", "download", "release",
                                          "shutdown"});
}

using PhaseTimes = ByName<Phase, Seconds>;

inline Seconds total(const PhaseTimes& phases) {
  return std::accumulate(phases.values.begin(), phases.values.end(), Seconds{});
}

// How often a phase is paid: by a process, by each trip of the data to the device and back, or by each call.
enum class PaidPer { process, trip, call };
constexpr auto names_of(PaidPer) {
  return std::to_array<std::string_view>({"process", "trip", "call"});
}

constexpr PaidPer paid_per(Phase phase) {
  if (phase <= Phase::build || phase == Phase::shutdown)
    return PaidPer::process;
  return phase >= Phase::launch && phase <= Phase::reduction ? PaidPer::call : PaidPer::trip;
}

// A real run cannot take its calls apart. It keeps their whole time under `kernel`, which files name "calls".
constexpr std::optional<std::string_view> name_in_real_run(Phase phase) {
  if (paid_per(phase) != PaidPer::call)
    return name(phase);
  return phase == Phase::kernel ? std::optional<std::string_view>{"calls"} : std::nullopt;
}

// One trip and one call at one size.
struct SizeCosts {
  Dims dims;
  PhaseTimes device;
  Seconds all_cores{};  // Or one core, where that is faster.

  friend bool operator==(const SizeCosts&, const SizeCosts&) = default;
};

// Ways to write a Jacobi iteration: one pass or a stencil and then a difference and copy, with the groups'
// maxima reduced on the device or on the host. A job uses the first.
enum class Scheme { fused_device, fused_host, split_device, split_host };
constexpr auto names_of(Scheme) {
  return std::to_array<std::string_view>({"fused_device", "fused_host", "split_device", "split_host"});
}

// The steps of a reduction after its first pass, each timed alone, with a wait of its own.
enum class ReductionStep { second_pass, read_scalar, read_partials };
constexpr auto names_of(ReductionStep) {
  return std::to_array<std::string_view>({"second_pass", "read_scalar", "read_partials"});
}

struct ReductionCosts {
  ByName<Scheme, Seconds> iteration;
  ByName<ReductionStep, Seconds> steps;

  friend bool operator==(const ReductionCosts&, const ReductionCosts&) = default;
};

struct Survey {
  Stamp stamp;
  DeviceKind device_kind = DeviceKind::gpu;
  std::uint64_t host_threads = 1;
  Job job;
  Status status = Status::ok;  // Only an ok survey has the members after `note`.
  std::string note;

  Elements capacity;         // The largest job that fits in memory.
  PhaseTimes startup;        // The phases paid by a process.
  Seconds first_platform{};  // The platform phase of the first process, which may have to wake the driver.
  Seconds cold_build{};
  std::vector<SizeCosts> sizes;  // Ascending. One of them is the job's.
  Seconds one_core{};            // A call at the job's size.
  std::vector<Transfer> transfers;
  std::optional<ReductionCosts> reduction;
  std::vector<PhaseTimes> real_runs;  // Each in a process of its own.
};

enum class Cause { startup, allocation, transfers, launches, kernel, reduction };
constexpr auto names_of(Cause) {
  return std::to_array<std::string_view>(
      {"startup", "allocation", "transfers", "launches", "kernel", "reduction"});
}

// Where a break-even size lies: between two measured sizes, at or below the smallest, or past the largest,
// which may be too small to extrapolate from.
enum class Basis { interpolated, at_most, extrapolated, more_than };
constexpr auto names_of(Basis) {
  return std::to_array<std::string_view>({"interpolated", "at_most", "extrapolated", "more_than"});
}

struct BreakEvenSize {
  Elements elements;
  Basis basis;
};

enum class Choice { cpu, device, either };
constexpr auto names_of(Choice) {
  return std::to_array<std::string_view>({"cpu", "device", "either"});
}

struct Verdict {
  Way way = Way::once;
  PhaseTimes predicted;
  Choice choice = Choice::cpu;
  Cause cause = Cause::kernel;  // The largest part of the prediction.
  // Nothing means never.
  std::optional<BreakEvenSize> break_even_size;  // At the job's repeats.
  std::optional<Repeats> break_even_repeats;     // At the job's size.
  std::string sentence;
};

struct Comparison {
  PhaseTimes real;  // The run with the median total.
  Share error;      // Of the prediction: 0.1 is 10% above the real run.
};

struct Conclusion {
  SizeCosts costs;  // At the job's size.
  // The whole job on the host: the time of a call, times the repeats.
  Seconds one_core{};
  Seconds all_cores{};
  ByName<Way, Verdict> verdicts;
  std::optional<Comparison> comparison;
  std::vector<std::string> advice;
};

struct Finding {
  Survey survey;
  std::optional<Conclusion> conclusion;  // Present exactly when the survey is ok.
};

// The costs at the job's own size.
const SizeCosts& own_costs(const Survey& survey);

// True if one core did the job no slower than all, and so stands for them.
bool baseline_is_one_core(const Survey& survey);

// A job's time as a sum of separately measured parts.
PhaseTimes predict(const PhaseTimes& startup, const SizeCosts& costs, Way way, Repeats repeats);

ByName<Cause, Seconds> by_cause(const PhaseTimes& phases);

// The fewest calls at the job's size with which the device is no slower than all cores. Nothing means never.
std::optional<Repeats> break_even_repeats(const Survey& survey, Way way);

// At the job's repeats: the size nearest to the job's at which the device goes from slower than all cores to
// faster. Nothing means at no larger size that fits in memory.
std::optional<BreakEvenSize> break_even_size(const Survey& survey, Way way);

// The verdict for each way of working, what to change, and how the prediction fared.
Finding conclude(Survey survey);

std::string_view title_of(Way way);      // Copy on every call
std::string_view title_of(Cause cause);  // start-up

}  // namespace clsweep::offload
