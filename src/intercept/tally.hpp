#pragma once
// Counts the calls of kernels, and times them and all other commands, with no wait that the program would not
// have.

#include <deque>
#include <vector>

#include "intercept/kernels.hpp"
#include "intercept/timeline.hpp"

namespace clsweep::preload {

// By the device's clock.
struct Interval {
  Nanoseconds start;
  Nanoseconds end;
  [[nodiscard]] Nanoseconds length() const { return end - start; }
};
std::optional<Interval> interval_of(cl_event event);

class Tally {
 public:
  struct Times {
    Nanoseconds total = 0;
    Nanoseconds latest = 0;
    Nanoseconds slowest = 0;
    std::size_t slowest_signature = 0;
  };

  Tally(const Outbox& outbox, Timeline& timeline) : outbox_(outbox), timeline_(timeline) {}

  static Nanoseconds before(const Launch&) { return capture::spool::host_time(); }
  void after(const Launch& launch, Nanoseconds queued);
  // Any other command, with the record of its call. Nothing without an event.
  void add(cl_command_queue queue, Record record, Owned<cl_event> event);
  void before(AnyCall& call);
  // A process may end without running its exit handlers, so times are taken wherever it has waited.
  void after(const AnyCall& call) {
    if (call.blocks)
      collect_after_wait();
  }

  // Takes the times of the calls that have ended. Asking is dear, and `just_queued` will not have.
  void collect(cl_event just_queued = nullptr);
  // For a call that is about to wait for the whole queue: takes most times while the device is still at work.
  void collect_while_waiting(cl_command_queue queue);
  bool is_busy(cl_command_queue queue);
  Times times_of(const Function& function);

 private:
  struct Counts {
    std::map<Range, capture::spool::Slot*> slots;
    Times times;
  };

  struct Pending {
    cl_event event;
    Record record;
    // Of a kernel that has a slot.
    Counts* counts = nullptr;
    capture::spool::Slot* slot = nullptr;
    std::size_t signature = 0;
  };

  capture::spool::Slot* slot_of(const Function& function, Counts& counts, const Range& range);
  void collect_after_wait();
  void count(const Pending& call);

  const Outbox& outbox_;
  Timeline& timeline_;
  // Never held in a call of the driver, which may call the program back and wait for its locks.
  std::mutex mutex_;
  std::unordered_map<const Function*, Counts> functions_;
  std::map<cl_command_queue, std::deque<Pending>> pending_;
  std::map<std::uint32_t, Record> references_;  // By device: a queue may last for only one call.
  bool collecting_ = false;
  std::vector<cl_event> lent_;  // Threads wait for these, so they are not collected meanwhile.
};

}  // namespace clsweep::preload
