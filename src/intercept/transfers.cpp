#include "intercept/transfers.hpp"

#include <iterator>

namespace clsweep::preload {

bool Transfers::lies_in(const Ranges& ranges, const void* address) {
  const std::lock_guard lock{mutex_};
  const auto next = ranges.upper_bound(address);
  return next != ranges.begin() &&
         std::less<const void*>{}(
             address, static_cast<const char*>(std::prev(next)->first) + std::prev(next)->second.size);
}

Transfer Transfers::moved_by(const Call<clEnqueueSVMMemcpy>& call) {
  const auto& [queue, blocks, to, from, size, waits, events, event] = call.arguments;
  const bool to_device = lies_in(shared_, to);
  if (to_device == lies_in(shared_, from))
    return {Spent::device_copy, size};
  return {to_device ? Spent::upload : Spent::download, size, host_bytes(to_device ? from : to, size)};
}

bool Transfers::describe(AnyCall& call, cl_command_queue queue, const Transfer& transfer) {
  // A smaller one that is waited for is all latency, and timing it would take longer than moving it.
  constexpr std::size_t least_timed = 16 << 10;
  Record& record = call.record;
  record.command = transfer.activity;
  record.bytes = transfer.bytes;
  record.is_timed = !call.blocks || transfer.bytes >= least_timed;
  record.has_rate = record.has_rate && record.is_timed && transfer.bytes > 0;
  if (!record.is_timed)
    return false;
  record.device = timeline_.device(device_of(queue)).name;
  if (transfer.activity == Spent::download)
    record.id = timeline_.new_id();
  if (call.blocks)
    call.awaited = transfer.activity;
  return true;
}

void Transfers::judge(AnyCall& call, cl_command_queue queue, const Transfer& transfer) {
  constexpr std::size_t least_pinned = 1 << 20;
  Record& record = call.record;
  if (!record.waste && transfer.buffer != nullptr && transfer.bytes >= least_pinned &&
      timeline_.device(device_of(queue)).has_own_memory && !lies_in(mapped_, transfer.host.start) &&
      !lies_in(shared_, transfer.host.start)) {
    record.waste = capture::WasteKind::pageable;
    record.place = record.was_needed ? record.place : reinterpret_cast<std::uintptr_t>(transfer.host.start);
  }
  // While we hash, the kernels that would have hidden this transfer end, and it would seem to cost time.
  if (cl_command_queue other = kernels_queue_;
      hashes_ != nullptr && other != nullptr && other != queue && (!call.blocks || tally_.is_busy(other)))
    record.waste.reset();
}

void Transfers::read_back(AnyCall& call, cl_command_queue queue, const Transfer& transfer, cl_event event) {
  ++ring_.reads;
  ring_.read_bytes += transfer.bytes;
  if (hashes_ != nullptr && transfer.host.start != nullptr)
    hashes_->downloading(call, queue, transfer, event);
}

void Transfers::mapped(AnyCall& call, cl_command_queue queue, const Mapping& mapping, cl_event event) {
  if (const std::lock_guard lock{mutex_}; mapping.host.start != nullptr)
    mapped_.emplace(mapping.host.start, Range{mapping.bytes, mapping.flags != CL_MAP_READ});
  if (mapping.flags == CL_MAP_READ || ((mapping.flags & CL_MAP_READ) != 0 &&
                                       (hashes_ == nullptr || hashes_->may_hold_results(mapping.memory))))
    read_back(call, queue, {Spent::download, mapping.bytes, mapping.host}, event);
}

std::size_t Transfers::unmapped(const void* start) {
  if (hashes_ != nullptr)
    hashes_->unmapping(start);
  const std::lock_guard lock{mutex_};
  const auto range = mapped_.extract(start);
  return range && range.mapped().is_written ? range.mapped().size : 0;
}

void Transfers::after(Call<clSVMAlloc>& call) {
  const std::lock_guard lock{mutex_};
  shared_.erase(call.result);
  if (call.succeeded)
    shared_.emplace(call.result, Range{std::get<2>(call.arguments)});
}

void Transfers::before(Call<clSVMFree>& call) {
  const std::lock_guard lock{mutex_};
  shared_.erase(std::get<1>(call.arguments));
}

}  // namespace clsweep::preload
