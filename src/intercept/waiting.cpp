#include "intercept/waiting.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

namespace clsweep::preload {

using namespace std::chrono_literals;

void Waiting::after(Call<clCreateUserEvent>& call) {
  const std::lock_guard lock{mutex_};
  if (call.succeeded)
    open_user_events_.insert(call.result);
}

void Waiting::before(Call<clSetUserEventStatus>& call) {
  const std::lock_guard lock{mutex_};
  if (std::get<1>(call.arguments) <= CL_COMPLETE)
    open_user_events_.erase(std::get<0>(call.arguments));
}

void Waiting::before(Call<clReleaseEvent>& call) {
  cl_event event = std::get<0>(call.arguments);
  if (const std::lock_guard lock{mutex_}; !open_user_events_.contains(event))
    return;
  if (info<cl_uint>(REAL(clGetEventInfo), CL_EVENT_REFERENCE_COUNT, event) > 1)
    return;
  const std::lock_guard lock{mutex_};
  open_user_events_.erase(event);
}

void Waiting::after(const Launch& launch) {
  if (launch.event == nullptr || !arguments_.uses_shared_memory(launch.kernel))
    return;
  forget_ended_launches();
  Owned<cl_event> event = retained(launch.event);
  const std::lock_guard lock{mutex_};
  launches_on_shared_memory_.push_back(std::move(event));
}

void Waiting::forget_ended_launches() {
  for (;;) {
    Owned<cl_event> oldest;
    if (const std::lock_guard lock{mutex_}; !launches_on_shared_memory_.empty()) {
      oldest = std::move(launches_on_shared_memory_.front());
      launches_on_shared_memory_.pop_front();
    }
    if (!oldest)
      return;
    if (status_of(oldest.get()) > CL_COMPLETE) {
      const std::lock_guard lock{mutex_};
      launches_on_shared_memory_.push_front(std::move(oldest));
      return;
    }
  }
}

const char* Waiting::possible_obstacle() {
  forget_ended_launches();
  const std::lock_guard lock{mutex_};
  if (running_callbacks_ > 0)
    return "one of the program's callbacks";
  if (!open_user_events_.empty())
    return "a user event";
  if (!launches_on_shared_memory_.empty())
    return "a kernel that shares memory with the host";
  return lasting_obstacle_;
}

void Waiting::refuse_if_blocked(const Launch& launch) {
  if (callback_depth > 0)
    throw GaveUp("it was launched from a callback, which must not wait for the device");
  const std::lock_guard lock{mutex_};
  if (std::ranges::any_of(launch.waits, [&](cl_event event) { return open_user_events_.contains(event); }))
    throw GaveUp("it waits for a user event, so waiting for it could have hung the program");
}

// By polling, since nothing can call off a wait in the driver.
bool Waiting::until_ended(cl_command_queue queue, cl_event event) {
  using Clock = std::chrono::steady_clock;
  REAL(clFlush)(queue);
  // Each wait in vain halves the next, which bounds what they cost the program together.
  const double share = std::exp2(-waits_given_up_);
  const Clock::time_point start = Clock::now();
  Clock::time_point last_clear = start;
  while (status_of(event) > CL_COMPLETE) {
    const Clock::time_point now = Clock::now();
    const char* obstacle = possible_obstacle();
    if (obstacle == nullptr)
      last_clear = now;
    if (now - last_clear > 1s * share + 5ms || now - start > patience_ * share + 1s) {
      ++waits_given_up_;
      throw GaveUp(obstacle != nullptr
                       ? "the device seemed to wait for " + std::string{obstacle} +
                             ", so waiting longer could have hung the program"
                       : "the device did not get through it and the work before it in time; raise --timeout");
    }
    std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 8 + 10us, 2ms));
  }
  return status_of(event) == CL_COMPLETE;
}

void Waiting::until_ready(const Launch& launch) {
  const auto until_marker = [&](std::span<const cl_event> events) {
    cl_event made = nullptr;
    if (REAL(clEnqueueMarkerWithWaitList)(launch.queue, static_cast<cl_uint>(events.size()), events.data(),
                                          &made) != CL_SUCCESS ||
        !until_ended(launch.queue, Owned<cl_event>{made}.get()))
      throw NotSaved("the work before it failed");
  };
  for (cl_event event : launch.waits)
    if (auto* queue = info<cl_command_queue>(REAL(clGetEventInfo), CL_EVENT_COMMAND_QUEUE, event))
      REAL(clFlush)(queue);
  if (!launch.waits.empty())
    until_marker(launch.waits);
  until_marker({});
}

}  // namespace clsweep::preload
