#pragma once
// Gives every queue profiling, and hides that from the program.

#include <map>
#include <mutex>
#include <vector>

#include "intercept/events.hpp"

namespace clsweep::preload {

class Queues {
 public:
  using Properties = std::vector<cl_queue_properties>;

  struct Request {
    Properties asked;  // With its closing 0; empty if the program gave no list.
    Properties given;
    bool has_profiling = false;
  };

  static Request before(Call<clCreateCommandQueue>& call);

  template <CallOf<clCreateCommandQueueWithProperties, clCreateCommandQueueWithPropertiesKHR> Event>
  static Request before(Event& call) {
    Request request = with_profiling(std::get<2>(call.arguments));
    std::get<2>(call.arguments) = request.given.data();
    return request;
  }

  template <class Event>
  void after(Event& call, Request&& request) {
    if (call.succeeded)
      made(call.result, std::move(request));
  }

  void before(Call<clGetCommandQueueInfo>& call);
  void after(Call<clGetCommandQueueInfo>& call);
  void before(Call<clGetEventProfilingInfo>& call);

 private:
  static Request with_profiling(const cl_queue_properties* pairs);
  void made(cl_command_queue queue, Request request);
  // Nothing unless its profiling is ours.
  std::optional<Properties> as_asked(cl_command_queue queue);

  std::mutex mutex_;
  std::map<cl_command_queue, Properties> profiled_for_us_;
};

}  // namespace clsweep::preload
