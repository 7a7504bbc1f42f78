#pragma once
// Has transfers, copies, fills and maps timed, and knows which of the host's memory is the driver's.

#include "intercept/hashes.hpp"
#include "intercept/tally.hpp"

namespace clsweep::preload {

template <class Event>
concept Moves = requires(Event call) {
  transfer_of(call);
}
|| CallOf<Event, clEnqueueSVMMemcpy>;

template <class Event>
concept Maps = requires(Event call) {
  mapping_of(call);
};

class Transfers {
 public:
  // With no `hashes`, no byte is looked at.
  Transfers(const Outbox& outbox, Timeline& timeline, Tally& tally, Hashes* hashes)
      : ring_(*outbox.ring), timeline_(timeline), tally_(tally), hashes_(hashes) {}

  template <Moves Event>
  Transfer before(Event& call) {
    const Transfer transfer = moved_by(call);
    prepare(call, transfer);
    if constexpr (CallOf<Event, clEnqueueWriteBuffer>)
      if (hashes_ != nullptr)
        hashes_->uploading(call);
    judge(call, std::get<0>(call.arguments), transfer);
    return transfer;
  }
  template <Moves Event>
  void after(Event& call, const Transfer& transfer) {
    Owned<cl_event> event = event_of(call);
    if (call.succeeded && transfer.activity == Spent::download && transfer.bytes > 0)
      read_back(call, std::get<0>(call.arguments), transfer, event.get());
    tally_.add(std::get<0>(call.arguments), call.record, std::move(event));
  }

  template <Maps Event>
  void before(Event& call) {
    const Mapping mapping = mapping_of(call);
    call.record.has_rate = false;
    if ((mapping.flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0)
      prepare(call, {Spent::download, mapping.bytes});
  }
  template <Maps Event>
  void after(Event& call) {
    Owned<cl_event> event = event_of(call);
    if (call.succeeded)
      mapped(call, std::get<0>(call.arguments), mapping_of(call), event.get());
    tally_.add(std::get<0>(call.arguments), call.record, std::move(event));
  }

  template <CallOf<clEnqueueUnmapMemObject, clEnqueueSVMUnmap> Event>
  void before(Event& call) {
    const std::size_t written = unmapped(std::get<void*>(call.arguments));
    call.record.has_rate = false;
    if (written > 0)
      prepare(call, {Spent::upload, written});
  }
  template <CallOf<clEnqueueUnmapMemObject, clEnqueueSVMUnmap> Event>
  void after(Event& call) {
    tally_.add(std::get<0>(call.arguments), call.record, event_of(call));
  }

  void after(Call<clSVMAlloc>& call);
  void before(Call<clSVMFree>& call);
  void after(const Launch& launch) { kernels_queue_.store(launch.queue, std::memory_order_relaxed); }

 private:
  struct Range {
    std::size_t size;
    bool is_written = false;
  };
  using Ranges = std::multimap<const void*, Range>;

  template <class Event>
  static Transfer moved_by(const Event& call) {
    return transfer_of(call);
  }
  Transfer moved_by(const Call<clEnqueueSVMMemcpy>& call);

  template <class Event>
  void prepare(Event& call, const Transfer& transfer) {
    cl_event*& place = std::get<cl_event*>(call.arguments);
    if (describe(call, std::get<0>(call.arguments), transfer) && place == nullptr)
      place = &call.own_event;
  }
  template <class Event>
  static Owned<cl_event> event_of(Event& call) {
    if (!call.succeeded || !call.record.is_timed)
      return nullptr;
    return call.own_event != nullptr ? Owned<cl_event>{call.own_event}
                                     : retained(*std::get<cl_event*>(call.arguments));
  }

  // Whether it is to be timed.
  bool describe(AnyCall& call, cl_command_queue queue, const Transfer& transfer);
  void judge(AnyCall& call, cl_command_queue queue, const Transfer& transfer);
  void read_back(AnyCall& call, cl_command_queue queue, const Transfer& transfer, cl_event event);
  void mapped(AnyCall& call, cl_command_queue queue, const Mapping& mapping, cl_event event);
  // The bytes that may have been written.
  std::size_t unmapped(const void* start);
  bool lies_in(const Ranges& ranges, const void* address);

  capture::spool::Ring& ring_;
  Timeline& timeline_;
  Tally& tally_;
  Hashes* hashes_;
  std::atomic<cl_command_queue> kernels_queue_ = nullptr;  // Of the latest launch.
  std::mutex mutex_;
  Ranges mapped_;
  Ranges shared_;
};

}  // namespace clsweep::preload
