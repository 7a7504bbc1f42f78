#pragma once
// What the OpenCL side of `offload` shares. Only files in this folder may include this header.

#include <algorithm>
#include <memory>

#include "measure/offload_sides.hpp"
#include "opencl/context.hpp"

namespace clsweep::opencl {

// Runs `work`, turning the bindings' errors into the project's.
template <class Work>
auto with_offload_faults(const Work& work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    throw measure::Fault(describe_error(error));
  }
}

struct OffloadQueue {
  explicit OffloadQueue(const DeviceInfo& device)
      : context(device),
        queue(context.context, context.device),
        group(std::min(device.max_group_size, GroupSize{256})) {}

  [[nodiscard]] Workgroups groups_for(WorkItems items) const {
    return Workgroups{std::max<std::uint64_t>(1, divide_up(items.value, group.value))};
  }

  template <class... Values>
  void enqueue(cl::Kernel& kernel, WorkItems items, const Values&... values) const {
    cl_uint index = 0;
    (kernel.setArg(index++, values), ...);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange{(groups_for(items) * group).value},
                               cl::NDRange{group.value});
  }

  // Runs `work` and waits for all that it enqueued.
  template <class Work>
  void complete(const Work& work) const {
    with_offload_faults([&] {
      work();
      queue.finish();
    });
  }

  Context context;
  cl::CommandQueue queue;  // Without profiling, which slows every launch and which a real program has off.
  GroupSize group;
};

// `program` is offload_link.cl. Null if the device has no such memory. Throws cl::Error.
std::unique_ptr<offload::Link> make_offload_link(const OffloadQueue& device, const cl::Program& program,
                                                 offload::HostMemory memory, Bytes size);

// `program` is the workload's file of cl/offload/, built with `offload_build_options`. Throws cl::Error.
std::unique_ptr<offload::DeviceWork> make_offload_work(const OffloadQueue& device, const cl::Program& program,
                                                       offload::Workload workload, offload::Shape shape);
std::string offload_build_options();

}  // namespace clsweep::opencl
