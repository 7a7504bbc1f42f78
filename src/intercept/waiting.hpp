#pragma once
// Waits for the device in the program's thread. The device may in turn be waiting for that very thread: for a
// user event, for a lock that a callback needs, or for a flag in shared memory. So every wait has an end.

#include <chrono>
#include <deque>
#include <set>

#include "intercept/arguments.hpp"

namespace clsweep::preload {

class Waiting {
 public:
  Waiting(std::chrono::duration<double> patience, Arguments& arguments)
      : patience_(patience), arguments_(arguments) {}

  // All three throw GaveUp. This one does where it is plain that the launch must not be waited for.
  void refuse_if_blocked(const Launch& launch);
  // For all that must end before the launch can start.
  void until_ready(const Launch& launch);
  // False if the command failed.
  bool until_ended(cl_command_queue queue, cl_event event);

  void after(Call<clCreateUserEvent>& call);
  void before(Call<clSetUserEventStatus>& call);
  void before(Call<clReleaseEvent>& call);
  void before(Call<clEnqueueNativeKernel>&) { lasting_obstacle_ = "a native kernel"; }
  void before(Call<clEnqueueWaitSemaphoresKHR>&) { lasting_obstacle_ = "a semaphore"; }
  void before(Call<clEnqueueSVMFree>& call) {
    if (std::get<3>(call.arguments) != nullptr)
      lasting_obstacle_ = "a callback that frees shared memory";
  }
  void after(const Launch& launch);

  // The driver gets a callback of ours, which knows when the program's runs.
  template <class... Leading>
  struct Relay {
    Waiting& waiting;
    void (*callback)(Leading..., void*);
    void* data;

    static void run(Leading... arguments, void* stored) {
      const std::unique_ptr<Relay> relay{static_cast<Relay*>(stored)};
      ++relay->waiting.running_callbacks_;
      ++callback_depth;
      relay->callback(arguments..., relay->data);
      --callback_depth;
      --relay->waiting.running_callbacks_;
    }
  };

  auto before(Call<clSetEventCallback>& call) {
    return relayed<Relay<cl_event, cl_int>>(std::get<2>(call.arguments), std::get<3>(call.arguments));
  }
  auto before(Call<clSetMemObjectDestructorCallback>& call) {
    return relayed<Relay<cl_mem>>(std::get<1>(call.arguments), std::get<2>(call.arguments));
  }
  template <class... Leading>
  static void after(const AnyCall& call, Relay<Leading...>* relay) {
    if (!call.succeeded)
      delete relay;
  }

 private:
  template <class Kind>
  Kind* relayed(decltype(Kind::callback)& callback, void*& data) {
    if (callback == nullptr)
      return nullptr;
    auto* relay = new Kind{*this, callback, data};
    callback = &Kind::run;
    data = relay;
    return relay;
  }

  void forget_ended_launches();
  // Null if nothing is known that the device could need of the program.
  const char* possible_obstacle();

  static inline thread_local int callback_depth = 0;

  const std::chrono::duration<double> patience_;
  Arguments& arguments_;
  std::atomic<int> running_callbacks_ = 0;
  std::atomic<const char*> lasting_obstacle_ = nullptr;  // One whose end we do not see.
  std::atomic<int> waits_given_up_ = 0;
  std::mutex mutex_;  // Never held in a call of the driver.
  std::set<cl_event> open_user_events_;
  std::deque<Owned<cl_event>> launches_on_shared_memory_;
};

}  // namespace clsweep::preload
