#pragma once
// One opened OpenCL device. Only files that talk to a device may include this header.

#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <CL/opencl.hpp>

#include "base/os/os.hpp"
#include "base/text.hpp"
#include "device/device_info.hpp"
#include "device/faults.hpp"

namespace clsweep {

// "clEnqueueNDRangeKernel: CL_INVALID_WORK_GROUP_SIZE"
std::string describe_error(const cl::Error& error);

// Runs `work`, turning an OpenCL error into the Fault that the rest of the program knows.
template <class Work>
auto with_faults(const Work& work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    throw Fault(describe_error(error));
  }
}

// Sets the kernel's arguments and queues a launch of one dimension. Throws cl::Error.
template <class... Values>
void enqueue_kernel(const cl::CommandQueue& queue, cl::Kernel& kernel, Workgroups groups, GroupSize size,
                    const Values&... values) {
  cl_uint index = 0;
  (kernel.setArg(index++, values), ...);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange{(groups * size).value},
                             cl::NDRange{size.value});
}

// From the start of one command to the end of another. Negative where the driver says so, or will not say.
Seconds event_time(const cl::Event& first, const cl::Event& last);

// Device memory. On a CPU device it is host memory spread over all NUMA nodes, so that no part of it sits on
// one.
struct Array {                     // NOLINT(bugprone-exception-escape): moving a cl::Buffer may throw.
  std::optional<os::Pages> pages;  // Declared first: it must outlive the buffer.
  cl::Buffer buffer;
};

class Context {
 public:
  // `chosen` is one of those that `discover` returned. Throws DeviceError.
  explicit Context(DeviceInfo chosen);
  ~Context() { stop_building_ahead(); }

  // Builds OpenCL C with the options that this vendor needs added, once for each text and options: a build
  // that failed fails again at no cost. Throws BuildFault, which opens with `subject`.
  const cl::Program& build(const std::string& subject, const std::string& source,
                           const std::string& options = "");

  // Has another thread build it meanwhile, after those asked for before.
  void build_ahead(const std::string& source, const std::string& options = "");
  // Those that have not begun are left until `build` wants them.
  void stop_building_ahead();

  // Drivers allocate lazily, so a lack of memory may show only at first use. Throws cl::Error.
  [[nodiscard]] Array allocate(Bytes size) const;

  DeviceInfo info;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;  // In order, with profiling.

 private:
  struct Build {  // NOLINT(bugprone-exception-escape): moving a cl::Program may throw.
    cl::Program program;
    std::string failure;
  };
  [[nodiscard]] Build compile(const std::string& source, const std::string& options) const;
  // Whichever thread waits for it first builds it.
  const std::shared_future<Build>& entry_for(const std::string& source, const std::string& options);
  void build_waiting();

  std::map<std::pair<std::string, std::string>, std::shared_future<Build>> builds_;
  std::mutex waiting_mutex_;
  std::deque<std::shared_future<Build>> waiting_;
  bool builder_is_busy_ = false;
  std::future<void> builder_;  // Last, since its end waits for a thread that uses the rest.
};

// Drivers pad their strings with spaces and zero bytes.
inline std::string tidy_text(std::string_view text) {
  return std::string{trimmed(printable(text.substr(0, text.find('\0'))))};
}

// For a property that a driver need not have.
template <class Value>
std::optional<Value> optional_property(const cl::Device& device, cl_device_info property) {
  Value value{};
  if (clGetDeviceInfo(device(), property, sizeof value, &value, nullptr) != CL_SUCCESS)
    return std::nullopt;
  return value;
}

// The device that `discover` described, if it is still there. Throws cl::Error.
std::optional<cl::Device> find_device(const DeviceInfo& info);

}  // namespace clsweep
