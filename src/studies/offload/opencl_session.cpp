#include <vector>

#include <fmt/format.h>

#include "kernel/source/source.hpp"
#include "studies/offload/opencl_queue.hpp"
#include "studies/offload/sides.hpp"
#include "studies/offload/timing.hpp"

namespace clsweep::offload {
namespace {

class OffloadSession final : public Session {
 public:
  OffloadSession(const DeviceInfo& device, Watchdog& watchdog) : device_(device, watchdog) {}

  void build(Workload workload, BuildCache cache) override {
    std::string source = embedded_source(fmt::format("offload_{}.cl", name(workload)));
    // Code, not a comment: some caches look at the source only after preprocessing.
    if (cache == BuildCache::bypass)
      source += fmt::format("\nkernel void offload_unseen(global uint* word) {{ *word = {}U; }}\n",
                            fresh_seed().value);
    workload_ = workload;
    program_ = device_.watched(
        [&] { return device_.context.build(std::string{name(workload)}, source, build_options()); });
    const auto empty = allocate({.rows = 0});
    empty->touch();
    empty->call(Scheme::fused_device);
  }

  std::unique_ptr<DeviceWork> allocate(Shape shape) override {
    return device_.watched([&] { return make_work(device_, program_, workload_, shape); });
  }

  std::unique_ptr<Link> link(HostMemory memory, Bytes size) override {
    return device_.watched([&] {
      return make_link(device_, device_.context.build("offload_link.cl", embedded_source("offload_link.cl")),
                       memory, size);
    });
  }

 private:
  Queue device_;
  Workload workload_{};
  cl::Program program_;
};

}  // namespace

void load_platforms() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0)
    return;
  std::vector<cl_platform_id> platforms(count);
  if (clGetPlatformIDs(count, platforms.data(), nullptr) != CL_SUCCESS)
    return;
  for (cl_platform_id platform : platforms)
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
}

std::unique_ptr<Session> open_session(const DeviceInfo& device, Watchdog& watchdog) {
  const Watch watch{watchdog};
  return with_faults([&] { return std::make_unique<OffloadSession>(device, watchdog); });
}

}  // namespace clsweep::offload
