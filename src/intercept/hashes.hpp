#pragma once
// Looks at the bytes of transfers: for the digest of all that the program reads back, and for uploads of what
// the device has, or had, already.

#include <concepts>
#include <functional>
#include <list>

#include "intercept/timeline.hpp"
#include "intercept/transfer.hpp"
#include "intercept/waiting.hpp"

namespace clsweep::preload {

class Hashes {
 public:
  Hashes(const Outbox& outbox, Waiting& waiting) : ring_(*outbox.ring), waiting_(waiting) {}

  // Before the driver is asked.
  void uploading(Call<clEnqueueWriteBuffer>& call);
  // After it has been. The event is null only if the call blocks.
  void downloading(const AnyCall& call, cl_command_queue queue, const Transfer& transfer, cl_event event);
  void unmapping(const void* start);
  // A buffer that is mapped for writing as soon as it is made holds only chance bytes.
  bool may_hold_results(cl_mem memory);

  void after(const Launch&) { ++launches_; }

  // The program may free or change what it has read as soon as it learns that the read has ended. So we hash
  // within each call that can tell it, and give up on reads of which a callback may.
  template <std::derived_from<AnyCall> Event>
  void after(Event& call) {
    if constexpr (std::is_same_v<typename Event::Result, cl_mem> && !CallOf<Event, clCreateSubBuffer>)
      made(call.result);
    if constexpr (CallOf<Event, clCreateBuffer, clCreateBufferWithProperties>)
      if (call.succeeded)
        copied(call.record, call.result, std::get<void*>(call.arguments));
    if (call.blocks || CallOf<Event, clGetEventInfo, clGetEventProfilingInfo, clReleaseCommandQueue>)
      hash_ended_reads();
  }
  template <CallOf<clSetEventCallback, clEnqueueNativeKernel> Event>
  void before(Event&) {
    has_callbacks_ = true;
    give_up([](const Download&) { return true; });
  }

 private:
  using Place = std::tuple<cl_mem, std::size_t, std::size_t>;  // With the offset and the size.

  struct Download {
    std::uint64_t id;
    cl_context context;
    cl_device_id device;
    Transfer transfer;
    std::uint64_t launches;  // Before it.
    std::uint64_t hash = 0;
  };
  struct Unfinished {
    Download download;
    std::shared_ptr<std::remove_pointer_t<cl_event>> event;
  };
  // What last went to a place, or came from it.
  struct Content {
    std::uint64_t hash = 0;
    std::uint64_t download = 0;
    cl_device_id device = nullptr;  // Null until one has been asked to move it.
    bool is_rewritten = false;      // Something else has been seen to change it.
  };

  void give_up(const std::function<bool(const Download&)>& is_meant);
  void made(cl_mem memory);
  void copied(Record& record, cl_mem buffer, const void* from);
  void hash_ended_reads();
  bool device_holds(const Call<clEnqueueWriteBuffer>& call);
  // These three are called under the lock.
  void take(Download download);
  Content& content_of(const Transfer& transfer);
  bool returns_a_download(Record& record, cl_context context, cl_device_id device, const Transfer& upload,
                          std::uint64_t hash);

  capture::spool::Ring& ring_;
  Waiting& waiting_;
  std::atomic<std::uint64_t> launches_ = 0;
  std::atomic<bool> has_callbacks_ = false;
  std::mutex mutex_;  // Never held in a call of the driver.
  std::list<Unfinished> unfinished_;
  std::deque<Download> downloads_;  // The latest first.
  std::map<Place, Content> contents_;
  std::map<cl_mem, std::uint64_t> unused_;  // New objects, with the count of launches before them.
};

}  // namespace clsweep::preload
