#pragma once
// One opened OpenCL device. Only files in this folder may include this header.

#include <CL/opencl.hpp>
#include <optional>
#include <string>

#include "core/device_info.hpp"
#include "core/os.hpp"
#include "measure/faults.hpp"

namespace clsweep::opencl {

// "clEnqueueNDRangeKernel: CL_INVALID_WORK_GROUP_SIZE"
std::string describe_error(const cl::Error& error);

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

  // Builds OpenCL C with the options that this vendor needs added. Throws measure::BuildFault.
  [[nodiscard]] cl::Program build(const std::string& source, const std::string& options) const;

  // Drivers allocate lazily, so a lack of memory may show only at first use. Throws cl::Error.
  [[nodiscard]] Array allocate(Bytes size) const;

  DeviceInfo info;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;  // In order, with profiling.
};

}  // namespace clsweep::opencl
