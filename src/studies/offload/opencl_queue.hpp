#pragma once
// What the OpenCL side of `offload` shares.

#include <algorithm>
#include <memory>

#include "device/context.hpp"
#include "device/watchdog.hpp"
#include "studies/offload/sides.hpp"

namespace clsweep::offload {

struct Queue {
  Queue(const DeviceInfo& device, Watchdog& its_watchdog)
      : watchdog(its_watchdog),
        context(device),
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

  // Runs calls to the driver, under the watchdog's eye.
  template <class Calls>
  auto watched(const Calls& calls) const {
    const Watch watch{watchdog};
    return with_faults(calls);
  }

  // Runs `work` and waits for all that it enqueued.
  template <class Work>
  void complete(const Work& work) const {
    watched([&] {
      work();
      queue.finish();
    });
  }

  Watchdog& watchdog;
  Context context;
  cl::CommandQueue queue;  // Without profiling, which slows every launch and which a real program has off.
  GroupSize group;
};

// `program` is offload_link.cl. Null if the device has no such memory. Throws cl::Error.
std::unique_ptr<Link> make_link(const Queue& device, const cl::Program& program, HostMemory memory,
                                Bytes size);

// `program` is the workload's file of cl/offload/, built with `build_options`. Throws cl::Error.
std::unique_ptr<DeviceWork> make_work(const Queue& device, const cl::Program& program, Workload workload,
                                      Shape shape);
std::string build_options();

}  // namespace clsweep::offload
