#pragma once
// Notices builds and allocations that repeat earlier ones.

#include <deque>
#include <set>
#include <unordered_map>

#include "intercept/kernels.hpp"
#include "intercept/timeline.hpp"

namespace clsweep::preload {

class Rebuilds {
 public:
  explicit Rebuilds(Programs& programs) : programs_(programs) {}

  template <CallOf<clBuildProgram, clCompileProgram> Event>
  void after(Event& call) {
    call.record.is_counted = true;
    if (call.succeeded)
      built(call, std::get<0>(call.arguments),
            std::get<1>(call.arguments) > 0 ? *std::get<2>(call.arguments) : nullptr);
  }
  void after(Call<clLinkProgram>& call) {
    if (call.succeeded)
      built(call, call.result, nullptr);
  }
  // A driver may put off much of a build until then.
  void after(Call<clCreateKernel>& call);

  template <CallOf<clReleaseKernel, clReleaseProgram> Event>
  void before(Event& call) {
    const std::lock_guard lock{mutex_};
    if (needless_.erase(std::get<0>(call.arguments)) > 0)
      call.record.waste = capture::WasteKind::rebuild;
  }

 private:
  void built(AnyCall& call, cl_program program, cl_device_id device);

  Programs& programs_;
  std::mutex mutex_;
  std::set<std::tuple<const char*, cl_context, cl_device_id, const Build*>> builds_;
  std::set<const void*> needless_;  // Programs and their kernels.
};

class Reallocations {
 public:
  explicit Reallocations(Timeline& timeline) : timeline_(timeline) {}

  template <class Event>
  requires std::is_same_v<typename Event::Result, cl_mem> &&
      (!CallOf<Event, clCreateSubBuffer>)void after(Event& call) {
    if (call.succeeded)
      made(call.record, call.result, block_of(call.result));
  }
  void after(Call<clSVMAlloc>& call) {
    const auto& [context, flags, size, alignment] = call.arguments;
    if (call.succeeded)
      made(call.record, call.result, {context, flags, size});
  }
  void after(Call<clRetainMemObject>& call);
  // A driver may put off allocating until the first call that uses the buffer. A launch is then nearly all
  // waste, but a write also spends time on its data.
  void after(Call<clSetKernelArg>& call);
  void after(Call<clEnqueueNDRangeKernel>& call) { call.record.id = first_use(std::get<1>(call.arguments)); }
  void after(Call<clEnqueueWriteBuffer>& call) { first_use(std::get<1>(call.arguments)); }
  // Before the handle can be another's.
  void before(Call<clReleaseMemObject>& call) { released(call.record, std::get<0>(call.arguments)); }
  void before(Call<clSVMFree>& call) { released(call.record, std::get<1>(call.arguments)); }

 private:
  struct Block {
    cl_context context;
    cl_mem_flags flags;
    std::size_t size;
    friend bool operator==(const Block&, const Block&) = default;
  };
  struct Held {
    Block block;
    std::size_t references;
  };
  struct Freed {
    Block block;
    std::uint64_t release;
  };

  static Block block_of(cl_mem memory);
  void made(Record& record, const void* handle, const Block& block);
  // The id of the release that goes with it, or 0.
  std::uint64_t first_use(const void* handle);
  void released(Record& record, const void* handle);

  Timeline& timeline_;
  std::mutex mutex_;
  std::unordered_map<const void*, Held> held_;
  std::deque<Freed> freed_;  // The latest first.
  // Needless buffers that are yet to be used, or the kernels that were given them, with the release before.
  std::unordered_map<const void*, std::uint64_t> unused_;
};

}  // namespace clsweep::preload
