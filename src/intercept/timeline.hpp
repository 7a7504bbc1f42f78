#pragma once
// Reports every call that can take long, with the time that we and the driver each spent on it.

#include <map>
#include <mutex>

#include "intercept/events.hpp"
#include "intercept/outbox.hpp"

namespace clsweep::preload {

// It is the outermost observer. The others add what they know to the call's record.
class Timeline {
 public:
  struct Device {
    std::uint32_t name = 0;
    bool has_own_memory = false;
  };

  explicit Timeline(const Outbox& outbox);

  void before(AnyCall& call);
  template <CallOf<clSetUserEventStatus, clEnqueueNativeKernel> Event>
  void before(Event& call) {
    call.record.is_host_step = true;
    before(static_cast<AnyCall&>(call));
  }
  void after(AnyCall& call);
  static void enter_driver(AnyCall& call);
  static void leave_driver(AnyCall& call);
  // All that follows is taken for the driver's release. False if it had begun.
  bool begin_exit();

  // Waits if the ring is full.
  void report(Record record);
  Device device(cl_device_id handle);
  std::uint64_t new_id() { return std::uint64_t{process_} << 40 | ++ids_; }

 private:
  capture::spool::OpenCall* open(Spent activity, Nanoseconds since);
  std::uint32_t thread() const;
  std::uint32_t site_of(const AnyCall& call);
  std::uint32_t named(Json description);
  bool wait_for_room(std::uint64_t position);

  const Outbox& outbox_;
  capture::spool::Ring& ring_;
  const std::uint32_t process_;
  std::atomic<std::uint64_t> ids_ = 0;
  std::atomic<std::uint64_t> given_up_at_ = ~std::uint64_t{0};
  std::atomic<bool> is_exiting_ = false;
  std::mutex mutex_;  // Never held in a call of the driver.
  std::map<std::pair<const void*, const char*>, std::uint32_t> sites_;
  std::map<cl_device_id, Device> devices_;
};

}  // namespace clsweep::preload
