#include "opencl/offload_session.hpp"

#include <fmt/format.h>

#include <vector>

#include "measure/offload_timing.hpp"
#include "opencl/offload_queue.hpp"
#include "plan/source.hpp"

namespace clsweep::opencl {
namespace {

class OffloadSession final : public offload::Session {
 public:
  explicit OffloadSession(const DeviceInfo& device) : device_(device) {}

  void build(offload::Workload workload, offload::BuildCache cache) override {
    std::string source = plan::embedded_source(fmt::format("offload_{}.cl", name(workload)));
    // Code, not a comment: some caches look at the source only after preprocessing.
    if (cache == offload::BuildCache::bypass)
      source += fmt::format("\nkernel void offload_unseen(global uint* word) {{ *word = {}U; }}\n",
                            offload::fresh_seed().value);
    workload_ = workload;
    program_ = device_.context.build(source, offload_build_options());
    const auto empty = allocate({.rows = 0});
    empty->touch();
    empty->call(offload::Scheme::fused_device);
  }

  std::unique_ptr<offload::DeviceWork> allocate(offload::Shape shape) override {
    return with_offload_faults([&] { return make_offload_work(device_, program_, workload_, shape); });
  }

  std::unique_ptr<offload::Link> link(offload::HostMemory memory, Bytes size) override {
    if (link_program_() == nullptr)
      link_program_ = device_.context.build(plan::embedded_source("offload_link.cl"), "");
    return with_offload_faults([&] { return make_offload_link(device_, link_program_, memory, size); });
  }

 private:
  OffloadQueue device_;
  offload::Workload workload_{};
  cl::Program program_;
  cl::Program link_program_;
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

std::unique_ptr<offload::Session> open_offload_session(const DeviceInfo& device) {
  return with_offload_faults([&] { return std::make_unique<OffloadSession>(device); });
}

}  // namespace clsweep::opencl
