#pragma once
// The ring in the spool through which the program's processes report each call and command. `capture` empties
// it while the program runs, so that neither memory nor disk grows with the number of calls.

#include <atomic>
#include <chrono>
#include <optional>

#include "intercept/activity.hpp"

namespace clsweep::capture::spool {

inline constexpr const char* ring_file = "ring";
// A line of JSON for each call site and each device that the records name.
inline constexpr const char* names_file = "names";

using Nanoseconds = std::uint64_t;

// By a clock that all processes share.
inline Nanoseconds host_time() {
  return static_cast<Nanoseconds>(
      std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count());
}

// A call of the host, or the command that it gave the device.
struct Record {
  // A call is in the driver from `start` to `end`, and in our hands for the rest. A command's `start` and
  // `end` are by the device's clock: it was queued after `entered`, and had ended by `left`.
  Nanoseconds entered = 0;
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  Nanoseconds left = 0;
  std::uint64_t bytes = 0;
  std::uint64_t id = 0;      // Of a download or a release, and of what goes with it.
  std::uint64_t blames = 0;  // The one of those that would go with this call's waste.
  std::uint64_t place =
      0;  // Of the waste: the host's memory if `pageable`, or else a hash of the buffer's range.
  std::uint64_t track = 0;  // The thread, or the queue.
  std::uint32_t process = 0;
  std::uint32_t site = 0;  // In the file of names, as is the device. 0 is none.
  std::uint32_t device = 0;
  std::uint32_t slot = 0;  // A kernel's, in the ledger.
  Activity activity = Activity::latency;
  std::optional<Activity> command;  // What a call has the device do.
  std::optional<WasteKind> waste;
  bool is_timed = false;   // A record of the call's command should follow.
  bool is_counted = true;  // A build or an allocation is, but not the calls around it.
  bool blocks = false;
  bool has_rate = true;       // A map may move nothing.
  bool was_needed = false;    // The upload repeats the last one, but its place had been written since.
  bool is_host_step = false;  // It ends or queues work of the host's own, which commands may wait for.
};

// A call that has not returned. If the process dies, this is all that tells of it.
struct alignas(64) OpenCall {
  std::atomic<std::uint32_t> process;  // 0 if it is free.
  std::atomic<std::uint32_t> thread;
  std::atomic<Nanoseconds> since;  // 0 until the rest is set.
  std::atomic<Activity> activity;  // The device's, if the call waits for that.
};

struct Ring {
  struct Entry {
    std::atomic<std::uint64_t> turn;  // One more than its position, once the record is whole.
    Record record;
  };

  alignas(64) std::atomic<std::uint64_t> claimed;
  alignas(64) std::atomic<std::uint64_t> taken;
  alignas(64) std::atomic<std::uint64_t> lost;
  std::atomic<std::uint32_t> names;
  // Of what the program read back: a sum, which no order changes.
  std::atomic<std::uint64_t> digest;
  std::atomic<std::uint64_t> reads;
  std::atomic<std::uint64_t> read_bytes;
  std::atomic<std::uint64_t> hashed_reads;
  std::array<OpenCall, 256> open_calls;
  std::array<Entry, 16384> entries;
};

}  // namespace clsweep::capture::spool
