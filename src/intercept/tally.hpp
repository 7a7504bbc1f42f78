#pragma once
// Counts and times the calls of kernels, with no wait of its own.

#include <chrono>
#include <deque>

#include "intercept/kernels.hpp"

namespace clsweep::preload {

using Nanoseconds = std::uint64_t;

// By the device's clock.
struct Interval {
  Nanoseconds start;
  Nanoseconds end;
  [[nodiscard]] Nanoseconds length() const { return end - start; }
};
std::optional<Interval> interval_of(cl_event event);

class Tally {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  struct Times {
    Nanoseconds total = 0;
    Nanoseconds latest = 0;
    Nanoseconds slowest = 0;
    std::size_t slowest_signature = 0;
  };

  explicit Tally(const Outbox& outbox) : outbox_(outbox) {}

  static Instant before(const Launch&) { return std::chrono::steady_clock::now(); }
  void after(const Launch& launch, Instant queued);
  // A process may end without running its exit handlers, so times are taken wherever it has waited.
  void after(const AnyCall& call) {
    if (call.blocks)
      collect_after_wait();
  }

  // Takes the times of the calls that have ended.
  void collect();
  Times times_of(const Function& function);

 private:
  // A call ran between these two instants of the host.
  struct Sighting {
    Interval on_device;
    Instant queued;
    Instant seen;
  };

  struct Counts {
    std::map<Range, capture::spool::Slot*> slots;
    Times times;
  };

  struct Pending {
    cl_event event;
    cl_device_id device;
    Counts* counts;
    capture::spool::Slot* slot;
    std::size_t signature;
    Instant queued;
  };

  capture::spool::Slot* slot_of(const Function& function, Counts& counts, const Range& range);
  void collect_after_wait();
  void count(const Pending& call, const Sighting& sighting);

  const Outbox& outbox_;
  // Never held in a call of the driver, which may call the program back and wait for its locks.
  std::mutex mutex_;
  std::unordered_map<const Function*, Counts> functions_;
  std::map<cl_command_queue, std::deque<Pending>> pending_;
  std::map<cl_device_id, Sighting> references_;  // A queue may last for only one call.
  bool collecting_ = false;
};

}  // namespace clsweep::preload
