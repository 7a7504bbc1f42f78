#include "intercept/tally.hpp"

#include <algorithm>
#include <utility>

namespace clsweep::preload {
namespace {

// A timer may tick only once a millisecond, and run a little fast or slow.
constexpr double tick = 2e6;
constexpr double drift = 1.25;

double nanoseconds(std::chrono::steady_clock::duration time) {
  return std::chrono::duration<double, std::nano>{time}.count();
}

}  // namespace

std::optional<Interval> interval_of(cl_event event) {
  const auto start = info<cl_ulong>(REAL(clGetEventProfilingInfo), CL_PROFILING_COMMAND_START, event);
  const auto end = info<cl_ulong>(REAL(clGetEventProfilingInfo), CL_PROFILING_COMMAND_END, event);
  return start != 0 && end >= start ? std::optional{Interval{start, end}} : std::nullopt;
}

capture::spool::Slot* Tally::slot_of(const Function& function, Counts& counts, const Range& range) {
  const bool own_slot = counts.slots.size() < capture::spool::most_shapes || counts.slots.contains(range);
  const auto [entry, unseen] = counts.slots.try_emplace(own_slot ? range : Range{});
  if (unseen)
    entry->second = outbox_.new_slot(described(function, entry->first));
  return entry->second;
}

void Tally::after(const Launch& launch, Instant queued) {
  if (launch.event == nullptr || launch.function == nullptr)
    return;
  Owned<cl_event> event = retained(launch.event);
  {
    const std::lock_guard lock{mutex_};
    Counts& counts = functions_[launch.function];
    capture::spool::Slot* slot = slot_of(*launch.function, counts, launch.range);
    if (slot != nullptr)
      ++slot->calls;
    else
      ++outbox_.ledger->unlisted_calls;
    if (slot != nullptr && event)
      pending_[launch.queue].push_back(
          {event.release(), launch.function->device, &counts, slot, launch.signature, queued});
  }
  collect();
}

void Tally::collect_after_wait() {
  constexpr std::uint64_t calls_of_a_loop = 64;
  // The device idles now. In a loop the next launch takes this time at no cost, and a kill loses one of many.
  if (const std::lock_guard lock{mutex_}; pending_.size() == 1)
    if (const auto& calls = pending_.begin()->second;
        calls.size() == 1 && calls.front().slot->calls > calls_of_a_loop)
      return;
  collect();
}

// Holds the driver's times against the host's clock, which bounds one call and the span between two.
void Tally::count(const Pending& call, const Sighting& sighting) {
  constexpr Nanoseconds shortest_launch = 10;
  capture::spool::Slot& slot = *call.slot;
  const Nanoseconds time = sighting.on_device.length();
  if ((time > 0 && time < shortest_launch) ||
      static_cast<double>(time) > nanoseconds(sighting.seen - sighting.queued) * drift + tick) {
    ++slot.clock_refuted;
    return;
  }
  Sighting& reference = references_.try_emplace(call.device, sighting).first->second;
  if (const double least = nanoseconds(sighting.queued - reference.seen); least > 4 * tick) {
    const auto span =
        static_cast<double>(static_cast<std::int64_t>(sighting.on_device.end - reference.on_device.start));
    const bool agrees =
        span * drift + tick > least && span < nanoseconds(sighting.seen - reference.queued) * drift + tick;
    ++(agrees ? slot.clock_confirmed : slot.clock_refuted);
    reference = sighting;
  }

  ++slot.timed_calls;
  slot.nanoseconds += time;
  slot.longest = std::max(slot.longest, time);
  Times& times = call.counts->times;
  times.total += times.latest = time;
  if (time > times.slowest) {
    times.slowest = time;
    times.slowest_signature = call.signature;
  }
}

void Tally::collect() {
  std::unique_lock lock{mutex_};
  if (std::exchange(collecting_, true))
    return;
  // Other threads only add meanwhile, which moves no entry.
  for (auto& [queue, calls] : pending_) {
    while (!calls.empty()) {
      const Pending call = calls.front();
      lock.unlock();
      const bool has_ended = status_of(call.event) <= CL_COMPLETE;
      const auto interval = has_ended ? interval_of(call.event) : std::nullopt;
      if (has_ended)
        REAL(clReleaseEvent)(call.event);
      lock.lock();
      if (!has_ended)
        break;
      calls.pop_front();
      if (interval)
        count(call, {*interval, call.queued, std::chrono::steady_clock::now()});
    }
  }
  std::erase_if(pending_, [](const auto& entry) { return entry.second.empty(); });
  collecting_ = false;
}

Tally::Times Tally::times_of(const Function& function) {
  const std::lock_guard lock{mutex_};
  return functions_[&function].times;
}

}  // namespace clsweep::preload
