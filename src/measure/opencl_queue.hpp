#pragma once
// A device as a real program opens it, for work that the host's clock times.

#include <algorithm>
#include <memory>

#include "device/context.hpp"
#include "device/watchdog.hpp"
#include "measure/link.hpp"

namespace clsweep {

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
    enqueue_kernel(queue, kernel, groups_for(items), group, values...);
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

// Builds the link's kernels, once for each queue. Null if the device has no such memory. Throws Fault.
std::unique_ptr<Link> make_link(Queue& device, HostMemory memory, Bytes size);

}  // namespace clsweep
