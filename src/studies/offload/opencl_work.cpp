// The device's side of `offload`.

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "kernel/source/source.hpp"
#include "measure/opencl_queue.hpp"
#include "studies/offload/measuring.hpp"

namespace clsweep::offload {
namespace {

constexpr std::uint64_t jacobi_band = 8;  // Rows for each work-item.

// A workload whose call is one launch over all of its vectors.
class OnePassWork : public DeviceWork {
 public:
  OnePassWork(const Queue& device, const cl::Program& program, Workload workload, Dims dims)
      : device_(device),
        work_(program, "offload_work"),
        rows_(static_cast<cl_uint>(dims.rows)),
        pitch_(static_cast<cl_uint>((size_of(element_type(workload)) * pitch_of(workload, dims)).value /
                                    vector_size.value)),
        workload_(workload),
        specs_(arrays_of(workload, dims)),
        touch_(program, "touch_pages") {
    for (const ArraySpec& spec : specs_)
      arrays_.push_back(device.context.allocate(std::max(spec.size, vector_size)));
  }
  OnePassWork(const OnePassWork&) = delete;
  OnePassWork& operator=(const OnePassWork&) = delete;
  // After a failure, work on the arrays may still be queued.
  ~OnePassWork() override {
    const Watch watch{device_.watchdog};
    clFinish(device_.queue());
  }

  void touch() override {
    device_.complete([&] {
      for (std::size_t i = 0; i < specs_.size(); ++i) {
        const WorkItems pages{divide_up(specs_[i].size.value, 4 * KiB.value)};
        device_.enqueue(touch_, pages, buffer(i), static_cast<cl_uint>(pages.value));
      }
    });
  }

  void upload(std::size_t index, std::span<const std::byte> data) override {
    device_.complete(
        [&] { device_.queue.enqueueWriteBuffer(buffer(index), CL_TRUE, 0, data.size(), data.data()); });
  }

  void download_result(std::span<std::byte> data) override {
    device_.complete(
        [&] { device_.queue.enqueueReadBuffer(buffer(0), CL_TRUE, 0, data.size(), data.data()); });
  }

  float call(Scheme) override {
    first_pass();
    return 0;
  }

  void launch_empty() override {
    device_.complete([&] { device_.enqueue(touch_, WorkItems{1}, buffer(0), cl_uint{0}); });
  }

  void first_pass() override {
    const cl_uint vectors = rows_ * pitch_;
    const WorkItems items{vectors};
    device_.complete([&] {
      if (workload_ == Workload::add)
        device_.enqueue(work_, items, buffer(0), buffer(1), buffer(2), vectors);
      else if (workload_ == Workload::expsin)
        device_.enqueue(work_, items, buffer(0), buffer(1), vectors);
      else
        device_.enqueue(work_, items, buffer(0), buffer(1), buffer(2), vectors, pitch_, rank1_alpha);
    });
  }

  void reduction_step(ReductionStep) override {}

 protected:
  [[nodiscard]] const cl::Buffer& buffer(std::size_t index) const { return arrays_.at(index).buffer; }

  const Queue& device_;
  std::vector<Array> arrays_;
  cl::Kernel work_;
  cl_uint rows_;
  cl_uint pitch_;  // In vectors.

 private:
  Workload workload_;
  std::vector<ArraySpec> specs_;
  cl::Kernel touch_;
};

class JacobiWork final : public OnePassWork {
 public:
  JacobiWork(const Queue& device, const cl::Program& program, Dims dims)
      : OnePassWork(device, program, Workload::jacobi, dims),
        columns_(static_cast<cl_uint>(dims.columns)),
        items_(divide_up(rows_, jacobi_band) * pitch_),
        maxima_(device.groups_for(items_).value),
        partials_(device.context.context, CL_MEM_READ_WRITE, maxima_.size() * sizeof(float)),
        total_(device.context.context, CL_MEM_READ_WRITE, sizeof(float)),
        scratch_(cl::Local(device.group.value * sizeof(float))),
        stencil_(program, "offload_stencil"),
        compare_and_copy_(program, "offload_compare_and_copy"),
        second_pass_(program, "clsweep_second_pass") {}

  // The blocking read is the iteration's only wait.
  float call(Scheme scheme) override {
    return device_.watched([&] {
      if (scheme == Scheme::fused_device || scheme == Scheme::fused_host)
        enqueue_fused();
      else
        enqueue_split();
      if (scheme == Scheme::fused_host || scheme == Scheme::split_host)
        return read_partials();
      enqueue_second_pass();
      return read_scalar();
    });
  }

  void first_pass() override {
    device_.complete([&] { enqueue_fused(); });
  }

  void reduction_step(ReductionStep step) override {
    if (step == ReductionStep::second_pass)
      device_.complete([&] { enqueue_second_pass(); });
    else
      device_.watched([&] { return step == ReductionStep::read_scalar ? read_scalar() : read_partials(); });
  }

 private:
  void enqueue_fused() {
    device_.enqueue(work_, items_, buffer(1), buffer(0), pitch_, rows_, columns_, partials_, scratch_);
    std::swap(arrays_[0], arrays_[1]);
  }

  void enqueue_split() {
    device_.enqueue(stencil_, items_, buffer(1), buffer(0), pitch_, rows_, columns_);
    device_.enqueue(compare_and_copy_, items_, buffer(1), buffer(0), pitch_, rows_, partials_, scratch_);
  }

  void enqueue_second_pass() {
    device_.enqueue(second_pass_, WorkItems{1}, partials_, total_, scratch_, cl_ulong{maxima_.size()});
  }

  float read_scalar() {
    float change = 0;
    device_.queue.enqueueReadBuffer(total_, CL_TRUE, 0, sizeof change, &change);
    return change;
  }

  float read_partials() {
    device_.queue.enqueueReadBuffer(partials_, CL_TRUE, 0, maxima_.size() * sizeof(float), maxima_.data());
    return std::ranges::max(maxima_);
  }

  cl_uint columns_;
  WorkItems items_;
  std::vector<float> maxima_;
  cl::Buffer partials_;
  cl::Buffer total_;
  cl::LocalSpaceArg scratch_;
  cl::Kernel stencil_;
  cl::Kernel compare_and_copy_;
  cl::Kernel second_pass_;
};

class OffloadSession final : public Session {
 public:
  OffloadSession(const DeviceInfo& device, Watchdog& watchdog) : device_(device, watchdog) {}

  void build(Workload workload, BuildCache cache) override {
    std::string source = embedded_source(fmt::format("offload_{}.cl", name(workload)));
    // Code, not a comment: some caches look at the source only after preprocessing.
    if (cache == BuildCache::bypass)
      source += fmt::format("\nkernel void offload_unseen(global uint* word) {{ *word = {}U; }}\n",
                            fresh_seed().value);
    // Some drivers print their warnings on the user's terminal.
    const std::string options = fmt::format("-w -DBAND={}", jacobi_band);
    workload_ = workload;
    program_ =
        device_.watched([&] { return device_.context.build(std::string{name(workload)}, source, options); });
    const auto empty = allocate({.rows = 0});
    empty->touch();
    empty->call(Scheme::fused_device);
  }

  std::unique_ptr<DeviceWork> allocate(Dims dims) override {
    return device_.watched([&]() -> std::unique_ptr<DeviceWork> {
      if (workload_ == Workload::jacobi)
        return std::make_unique<JacobiWork>(device_, program_, dims);
      return std::make_unique<OnePassWork>(device_, program_, workload_, dims);
    });
  }

  std::unique_ptr<Link> link(HostMemory memory, Bytes size) override {
    return make_link(device_, memory, size);
  }

 private:
  Queue device_;
  Workload workload_{};
  cl::Program program_;
};

}  // namespace

std::unique_ptr<Session> open_session(const DeviceInfo& device, Watchdog& watchdog) {
  const Watch watch{watchdog};
  return with_faults([&] { return std::make_unique<OffloadSession>(device, watchdog); });
}

}  // namespace clsweep::offload
