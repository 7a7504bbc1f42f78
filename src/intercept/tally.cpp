#include "intercept/tally.hpp"

#include <algorithm>
#include <utility>

namespace clsweep::preload {
namespace {

// A timer may tick only once a millisecond, and run a little fast or slow.
constexpr double tick = 2e6;
constexpr double drift = 1.25;

double between(Nanoseconds from, Nanoseconds to) {
  return static_cast<double>(static_cast<std::int64_t>(to - from));
}

// The host's clock bounds the time of one command.
bool is_plausible(const Record& command) {
  constexpr double shortest_command = 10;
  const double time = between(command.start, command.end);
  return (time == 0 || time >= shortest_command) &&
         time <= between(command.entered, command.left) * drift + tick;
}

void count_call(capture::spool::Slot& slot, std::size_t signature) {
  ++slot.calls;
  const auto found = std::ranges::find_if(
      slot.alike, [&](const auto& one) { return one.calls == 0 || one.signature == signature; });
  if (found != slot.alike.end())
    *found = {signature, found->calls + 1};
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

void Tally::after(const Launch& launch, Nanoseconds queued) {
  if (launch.event == nullptr || launch.function == nullptr)
    return;
  Owned<cl_event> event = retained(launch.event);
  Record record{.entered = queued,
                .device = timeline_.device(launch.function->device).name,
                .activity = Spent::kernels};
  {
    const std::lock_guard lock{mutex_};
    Counts& counts = functions_[launch.function];
    capture::spool::Slot* slot = slot_of(*launch.function, counts, launch.range);
    if (slot != nullptr)
      count_call(*slot, launch.signature);
    else
      ++outbox_.ledger->unlisted_calls;
    record.slot = static_cast<std::uint32_t>(slot != nullptr ? slot - outbox_.ledger->slots.data() : -1);
    if (event)
      pending_[launch.queue].push_back({event.release(), record, &counts, slot, launch.signature});
  }
  collect(launch.event);
}

void Tally::add(cl_command_queue queue, Record record, Owned<cl_event> event) {
  if (!event || !record.command)
    return;
  record.entered = record.start;
  record.activity = *record.command;
  {
    const std::lock_guard lock{mutex_};
    pending_[queue].push_back({event.release(), record});
  }
  collect();
}

void Tally::before(AnyCall& call) {
  if (!call.blocks)
    return;
  if (const std::lock_guard lock{mutex_}; !pending_.empty() && !pending_.begin()->second.empty())
    call.awaited = std::min(call.awaited, pending_.begin()->second.front().record.activity);
}

bool Tally::is_busy(cl_command_queue queue) {
  const std::lock_guard lock{mutex_};
  return pending_.contains(queue);
}

void Tally::collect_while_waiting(cl_command_queue queue) {
  constexpr std::size_t few = 4;
  constexpr std::size_t most_at_once = 256;
  // Other threads may go on adding to the queue, so there is a fixed number to get through.
  for (std::size_t left = SIZE_MAX;;) {
    std::unique_lock lock{mutex_};
    const auto found = pending_.find(queue);
    left = found != pending_.end() && !collecting_ ? std::min(left, found->second.size()) : 0;
    if (left <= few)
      return;
    const std::size_t step = std::min(left - left / 8 - 1, most_at_once);
    left -= step;
    cl_event event = lent_.emplace_back(found->second.at(step - 1).event);
    lock.unlock();
    REAL(clWaitForEvents)(1, &event);
    lock.lock();
    lent_.erase(std::ranges::find(lent_, event));
    lock.unlock();
    collect();
  }
}

void Tally::collect_after_wait() {
  constexpr std::uint64_t calls_of_a_loop = 64;
  // The device idles now. In a loop the next launch takes this time at no cost, and a kill loses one of many.
  if (const std::lock_guard lock{mutex_}; pending_.size() == 1)
    if (const auto& calls = pending_.begin()->second;
        calls.size() == 1 && calls.front().slot != nullptr && calls.front().slot->calls > calls_of_a_loop)
      return;
  collect();
}

// The host's clock also bounds the span between two calls.
void Tally::count(const Pending& call) {
  capture::spool::Slot& slot = *call.slot;
  const Record& record = call.record;
  if (!is_plausible(record)) {
    ++slot.clock_refuted;
    return;
  }
  Record& reference = references_.try_emplace(record.device, record).first->second;
  if (const double least = between(reference.left, record.entered); least > 4 * tick) {
    const double span = between(reference.start, record.end);
    const bool agrees =
        span * drift + tick > least && span < between(reference.entered, record.left) * drift + tick;
    ++(agrees ? slot.clock_confirmed : slot.clock_refuted);
    reference = record;
  }

  const Nanoseconds time = record.end - record.start;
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

void Tally::collect(cl_event just_queued) {
  std::unique_lock lock{mutex_};
  if (std::exchange(collecting_, true))
    return;
  // Other threads only add meanwhile, which moves no entry.
  for (auto& [queue, calls] : pending_) {
    while (!calls.empty() && calls.front().event != just_queued &&
           std::ranges::count(lent_, calls.front().event) == 0) {
      Pending call = calls.front();
      lock.unlock();
      const bool has_ended = status_of(call.event) <= CL_COMPLETE;
      const auto interval = has_ended ? interval_of(call.event) : std::nullopt;
      if (has_ended)
        REAL(clReleaseEvent)(call.event);
      if (interval) {
        Record& record = call.record;
        record.start = interval->start;
        record.end = interval->end;
        record.left = capture::spool::host_time();
        record.track = reinterpret_cast<std::uintptr_t>(queue);
        if (is_plausible(record))
          timeline_.report(record);
      }
      lock.lock();
      if (!has_ended)
        break;
      calls.pop_front();
      if (interval && call.slot != nullptr)
        count(call);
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
