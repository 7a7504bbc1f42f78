#pragma once
// Tells which function a launch runs.

#include "intercept/programs.hpp"

namespace clsweep::preload {

// A kernel function of one build, on one device.
struct Function {  // NOLINT(bugprone-exception-escape): a null Json allocates nothing.
  std::string name;
  const Build* build = nullptr;
  cl_device_id device = nullptr;
  bool is_on_sub_device = false;
  Json identity;
};

inline cl_device_id device_of(cl_command_queue queue) {
  return info<cl_device_id>(REAL(clGetCommandQueueInfo), CL_QUEUE_DEVICE, queue);
}

Json identity_of(cl_device_id device);
Json described(const Function& function, const Range& range);

// The kernel objects that a call made, if it succeeded.
template <CallOf<clCreateKernel, clCloneKernel> Event>
std::span<const cl_kernel> kernels_made(const Event& call) {
  return {&call.result, call.succeeded ? 1U : 0U};
}
std::span<const cl_kernel> kernels_made(const Call<clCreateKernelsInProgram>& call);

template <class Event>
concept MakesKernels = CallOf<Event, clCreateKernel, clCloneKernel, clCreateKernelsInProgram>;

class Kernels {
 public:
  explicit Kernels(Programs& programs) : programs_(programs) {}

  // Their handles may have been others'.
  template <MakesKernels Event>
  void after(Event& call) {
    const std::span<const cl_kernel> made = kernels_made(call);
    const std::lock_guard lock{mutex_};
    for (cl_kernel kernel : made)
      objects_.erase(kernel);
  }

  void before(Launch& launch);

 private:
  Programs& programs_;
  std::mutex mutex_;
  std::unordered_map<cl_kernel, std::map<cl_device_id, const Function*>> objects_;
  std::map<std::tuple<std::string, const Build*, cl_device_id>, Function> functions_;
};

}  // namespace clsweep::preload
