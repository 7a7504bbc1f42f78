#include "intercept/hashes.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clsweep::preload {
namespace {

// Smaller uploads are flags and parameters, which often repeat by chance and cost only latency.
constexpr std::size_t least_compared = 16 << 10;
constexpr std::size_t most_remembered = 256;

std::uint64_t hash_of_host_bytes(const HostBytes& host) {
  std::uint64_t hash = 0;
  for (std::size_t slice = 0; slice < host.region[2]; ++slice)
    for (std::size_t row = 0; row < host.region[1]; ++row)
      hash = XXH3_64bits_withSeed(host.start + slice * host.slice_pitch + row * host.row_pitch,
                                  host.region[0], hash);
  return hash;
}

template <class Value>
Value of_memory(cl_mem memory, cl_mem_info what) {
  return info<Value>(REAL(clGetMemObjectInfo), what, memory);
}

}  // namespace

Hashes::Content& Hashes::content_of(const Transfer& transfer) {
  if (contents_.size() > 64 * most_remembered)
    contents_.clear();
  return contents_[{transfer.buffer, transfer.offset, transfer.bytes}];
}

// Its handle may have been another's.
void Hashes::made(cl_mem memory) {
  const std::lock_guard lock{mutex_};
  contents_.erase(contents_.lower_bound({memory, 0, 0}), contents_.upper_bound({memory, SIZE_MAX, SIZE_MAX}));
  for (Download& download : downloads_)
    if (download.transfer.buffer == memory)
      download.transfer.buffer = nullptr;
  if (unused_.size() > most_remembered)
    unused_.clear();
  unused_[memory] = launches_;
}

bool Hashes::may_hold_results(cl_mem memory) {
  const std::lock_guard lock{mutex_};
  const auto found = unused_.find(memory);
  return launches_ > (found != unused_.end() ? found->second : 0);
}

// To another place than it came from. If a kernel has run since, the device's memory may have been needed for
// that. Bytes for another device have to travel.
bool Hashes::returns_a_download(Record& record, cl_context context, cl_device_id device,
                                const Transfer& upload, std::uint64_t hash) {
  const auto found = std::ranges::find_if(downloads_, [&](const Download& download) {
    return download.hash == hash && download.context == context && download.device == device &&
           download.launches == launches_ && download.transfer.host.start == upload.host.start &&
           (download.transfer.buffer != upload.buffer || download.transfer.offset != upload.offset);
  });
  if (found == downloads_.end())
    return false;
  record.waste = capture::WasteKind::round_trip;
  record.blames = found->id;
  downloads_.erase(found);
  return true;
}

void Hashes::copied(Record& record, cl_mem buffer, const void* from) {
  const auto size = of_memory<std::size_t>(buffer, CL_MEM_SIZE);
  if (size < least_compared || (of_memory<cl_mem_flags>(buffer, CL_MEM_FLAGS) & CL_MEM_COPY_HOST_PTR) == 0)
    return;
  const Transfer upload{Spent::upload, size, host_bytes(from, size), buffer};
  auto* context = of_memory<cl_context>(buffer, CL_MEM_CONTEXT);
  const std::uint64_t hash = hash_of_host_bytes(upload.host);
  // Which of several will use the buffer is not known.
  auto* device = info<cl_uint>(REAL(clGetContextInfo), CL_CONTEXT_NUM_DEVICES, context) == 1
                     ? info<cl_device_id>(REAL(clGetContextInfo), CL_CONTEXT_DEVICES, context)
                     : nullptr;
  const std::lock_guard lock{mutex_};
  content_of(upload).hash = hash;
  returns_a_download(record, context, device, upload, hash);
}

// Kernels, copies, maps and sub-buffers can all have written there. Reading it back covers every one.
bool Hashes::device_holds(const Call<clEnqueueWriteBuffer>& call) {
  const auto& [queue, buffer, blocks, offset, size, host, waits, events, event] = call.arguments;
  const Launch gate{queue, nullptr, {}, {}, {events, events != nullptr ? waits : 0}};
  waiting_.refuse_if_blocked(gate);
  waiting_.until_ready(gate);
  auto piece = std::make_unique<std::vector<char>>(std::min<std::size_t>(size, 4 << 20));
  for (std::size_t done = 0; done < size; done += piece->size()) {
    const std::size_t length = std::min(piece->size(), size - done);
    cl_event read = nullptr;
    if (REAL(clEnqueueReadBuffer)(queue, buffer, CL_FALSE, offset + done, length, piece->data(), 0, nullptr,
                                  &read) != CL_SUCCESS)
      return false;
    // If the wait is given up, the driver has yet to write it.
    std::vector<char>* const lent = piece.release();
    const bool has_ended = waiting_.until_ended(queue, Owned<cl_event>{read}.get());
    piece.reset(lent);
    if (!has_ended || std::memcmp(piece->data(), static_cast<const char*>(host) + done, length) != 0)
      return false;
  }
  return true;
}

void Hashes::uploading(Call<clEnqueueWriteBuffer>& call) {
  const Transfer upload = transfer_of(call);
  if (upload.bytes < least_compared || upload.host.start == nullptr ||
      upload.bytes > of_memory<std::size_t>(upload.buffer, CL_MEM_SIZE))
    return;
  auto* context = of_memory<cl_context>(upload.buffer, CL_MEM_CONTEXT);
  const std::uint64_t hash = hash_of_host_bytes(upload.host);
  cl_device_id device = device_of(std::get<0>(call.arguments));
  // To read such a buffer back is an error, of which the driver may tell the program.
  const bool is_readable =
      (of_memory<cl_mem_flags>(upload.buffer, CL_MEM_FLAGS) & CL_MEM_HOST_WRITE_ONLY) == 0;
  Record& record = call.record;
  std::unique_lock lock{mutex_};
  const bool is_yet_to_be_read = std::ranges::any_of(
      unfinished_, [&](const Unfinished& read) { return read.download.transfer.host.overlaps(upload.host); });
  Content& content = content_of(upload);
  const Content earlier =
      std::exchange(content, {is_yet_to_be_read ? 0 : hash, 0, device, content.is_rewritten});
  if (is_yet_to_be_read || returns_a_download(record, context, device, upload, hash) ||
      earlier.hash != hash || earlier.is_rewritten || !is_readable ||
      (earlier.device != nullptr && earlier.device != device))
    return;
  lock.unlock();
  bool is_needless = false;
  try {
    is_needless = device_holds(call);
  } catch (const NotSaved&) {  // It cannot be shown, and is not tried again.
  }
  record.place = mixed(std::hash<cl_mem>{}(upload.buffer), upload.offset);
  record.was_needed = !is_needless;
  if (is_needless) {
    record.waste =
        earlier.download != 0 ? capture::WasteKind::round_trip : capture::WasteKind::unchanged_upload;
    record.blames = earlier.download;
  }
  lock.lock();
  content_of(upload).is_rewritten = !is_needless;
}

void Hashes::take(Download download) {
  download.hash = hash_of_host_bytes(download.transfer.host);
  ring_.digest += download.hash;
  ++ring_.hashed_reads;
  if (download.transfer.buffer == nullptr || download.transfer.bytes < least_compared)
    return;
  Content& content = content_of(download.transfer);
  content = {download.hash, download.id, download.device, content.is_rewritten};
  downloads_.push_front(download);
  if (downloads_.size() > most_remembered)
    downloads_.pop_back();
}

// Their events are released outside the lock.
void Hashes::give_up(const std::function<bool(const Download&)>& is_meant) {
  std::list<Unfinished> dropped;
  const std::lock_guard lock{mutex_};
  for (auto read = unfinished_.begin(); read != unfinished_.end();)
    if (const auto present = read++; is_meant(present->download))
      dropped.splice(dropped.end(), unfinished_, present);
}

void Hashes::downloading(const AnyCall& call, cl_command_queue queue, const Transfer& transfer,
                         cl_event event) {
  // Either of two reads into the same memory may be the one that we would see.
  give_up([&](const Download& other) { return other.transfer.host.overlaps(transfer.host); });
  const Download download{call.record.id,
                          info<cl_context>(REAL(clGetCommandQueueInfo), CL_QUEUE_CONTEXT, queue),
                          device_of(queue), transfer, launches_};
  const Unfinished read{download, call.blocks ? nullptr : retained(event)};
  const std::lock_guard lock{mutex_};
  if (call.blocks)
    take(download);
  else if (unfinished_.size() < most_remembered && !has_callbacks_)
    unfinished_.push_back(read);
}

void Hashes::unmapping(const void* start) {
  give_up([&](const Download& download) { return download.transfer.host.start == start; });
}

// Hashing is under the lock, so that no other thread returns to the program before it is done.
void Hashes::hash_ended_reads() {
  std::unique_lock lock{mutex_};
  const std::list<Unfinished> reads = unfinished_;
  lock.unlock();
  for (const Unfinished& read : reads) {
    const cl_int status = status_of(read.event.get());
    if (status > CL_COMPLETE)
      continue;
    const std::lock_guard hashing{mutex_};
    if (unfinished_.remove_if([&](const Unfinished& other) { return other.event == read.event; }) > 0 &&
        status == CL_COMPLETE)
      take(read.download);
  }
}

}  // namespace clsweep::preload
