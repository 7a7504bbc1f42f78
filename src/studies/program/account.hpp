#pragma once
// Gives each instant of a run to one activity. Records come late and out of order, so the latest are held
// back and sorted; one that is later still corrects the account.

#include <queue>

#include "studies/program/time_bins.hpp"
#include "studies/program/trace.hpp"
#include "studies/program/waste.hpp"

namespace clsweep::capture {

enum class DeviceTimes { trusted, refuted };

class Account {
 public:
  explicit Account(spool::Nanoseconds began, std::size_t held_back = 32768);

  void add(const spool::Record& record);
  // A call that never returned, or the end of a process. It has no site.
  void add_unfinished(const spool::Record& record);
  // Nothing may be added after it.
  void finish(spool::Nanoseconds ended);

  // With no stamps, waste or name.
  [[nodiscard]] ProgramTime time(DeviceTimes times, const TimingCost& timing = {}) const;
  // The latency that is ours, if timing costs so much.
  [[nodiscard]] Seconds cost_of(const TimingCost& timing) const;
  // Were nearly all commands timed?
  [[nodiscard]] bool knows_the_device() const { return timed_ * 100 >= to_be_timed_ * 99; }
  // The name of the one that worked the longest; 0 if none did.
  [[nodiscard]] std::uint32_t busiest_device() const;
  [[nodiscard]] const WasteFinder& waste() const { return waste_; }
  [[nodiscard]] const Trace& trace() const { return trace_; }

 private:
  // Spans are large, so the queue holds only their places.
  using Turn = std::pair<Instant, std::size_t>;

  void count(const spool::Record& call);
  void hold(Span span);
  void open_earliest();
  void advance_to(Instant instant);
  [[nodiscard]] Span span_of(const spool::Record& record, spool::Nanoseconds start,
                             spool::Nanoseconds end) const;

  spool::Nanoseconds began_;
  std::size_t held_back_;
  DeviceClocks clocks_;
  std::vector<Span> held_;
  std::vector<std::size_t> free_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::vector<Span> active_;
  Instant now_ = 0;
  Instant end_ = INT64_MAX;
  TimeBins bins_;
  TimeBins host_bins_;  // As if the device gave no times.
  ByName<Activity, AccountRow> rows_;
  ByName<Activity, Bytes> timed_bytes_;
  std::map<std::uint32_t, Instant> device_times_;
  std::uint64_t to_be_timed_ = 0;
  std::uint64_t timed_ = 0;
  double exposed_commands_ = 0;  // Calls that queued one, each by the part of it that was latency.
  std::uint64_t tiny_transfers_ = 0;
  WasteFinder waste_;
  Trace trace_;
};

}  // namespace clsweep::capture
