#include <array>
#include <cstring>

#include "kernel/source/source.hpp"
#include "measure/opencl_queue.hpp"

namespace clsweep {
namespace {

class BufferLink final : public Link {
 public:
  BufferLink(const Queue& device, const cl::Program& program, HostMemory memory, Bytes size)
      : device_(device),
        memory_(memory),
        size_(size),
        fill_(program, "fill_words"),
        compare_(program, "compare_words"),
        touch_(program, "touch_pages") {
    const cl::Context& context = device.context.context;
    if (memory == HostMemory::pinned) {
      staging_ = cl::Buffer{context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size.value};
      host_ = map(staging_, CL_MAP_READ | CL_MAP_WRITE, size);
    } else {
      host_ = pages_.emplace(size, os::Placement::first_touch).bytes().data();
    }
    if (memory == HostMemory::shared)
      array_.buffer = cl::Buffer{context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size.value, host_};
    else
      array_ = device.context.allocate(size);
  }
  BufferLink(const BufferLink&) = delete;
  BufferLink& operator=(const BufferLink&) = delete;
  ~BufferLink() override {
    const Watch watch{device_.watchdog};
    if (memory_ == HostMemory::pinned)
      clEnqueueUnmapMemObject(device_.queue(), staging_(), host_, 0, nullptr, nullptr);
    clFinish(device_.queue());
  }

  void with_host_words(const std::function<void(std::span<std::uint32_t>)>& visit) override {
    const auto visit_at = [&](void* start) {
      visit({static_cast<std::uint32_t*>(start), size_.value / sizeof(std::uint32_t)});
    };
    if (memory_ == HostMemory::shared)
      device_.complete([&] { while_mapped(CL_MAP_READ | CL_MAP_WRITE, size_, visit_at); });
    else
      visit_at(host_);
  }

  void move(Direction direction, Bytes size) override {
    const bool upload = direction == Direction::upload;
    device_.complete([&] {
      if (memory_ == HostMemory::shared)
        while_mapped(upload ? CL_MAP_WRITE : CL_MAP_READ, size, [](void*) {});
      else if (memory_ == HostMemory::mapped && upload)
        while_mapped(overwrite_flags(), size, [&](void* mapped) { std::memcpy(mapped, host_, size.value); });
      else if (memory_ == HostMemory::mapped)
        while_mapped(CL_MAP_READ, size, [&](void* mapped) { std::memcpy(host_, mapped, size.value); });
      else if (upload)
        device_.queue.enqueueWriteBuffer(array_.buffer, CL_TRUE, 0, size.value, host_);
      else
        device_.queue.enqueueReadBuffer(array_.buffer, CL_TRUE, 0, size.value, host_);
    });
  }

  void use_on_device() override {
    device_.complete([&] { device_.enqueue(touch_, WorkItems{1}, array_.buffer, cl_uint{0}); });
  }

  void fill_on_device(Bytes size, Seed seed) override {
    const cl_uint words = words_in(size);
    device_.complete([&] { device_.enqueue(fill_, WorkItems{words}, array_.buffer, words, seed.value); });
  }

  bool holds_on_device(Bytes size, Seed seed) override {
    const cl_uint words = words_in(size);
    std::array<cl_uint, 2> flags{};
    device_.complete([&] {
      const cl::Buffer results{device_.context.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                               sizeof flags, flags.data()};
      device_.enqueue(compare_, WorkItems{words}, array_.buffer, words, seed.value, results);
      device_.queue.enqueueReadBuffer(results, CL_TRUE, 0, sizeof flags, flags.data());
    });
    return flags == std::array<cl_uint, 2>{1, 0};
  }

 private:
  static cl_uint words_in(Bytes size) { return static_cast<cl_uint>(size.value / sizeof(cl_uint)); }

  // A plain map for writing first fetches the old content, and OpenCL 1.1 has no other.
  [[nodiscard]] cl_map_flags overwrite_flags() const {
    return device_.context.info.opencl_version.starts_with("OpenCL 1.1") ? CL_MAP_WRITE
                                                                         : CL_MAP_WRITE_INVALIDATE_REGION;
  }

  [[nodiscard]] void* map(const cl::Buffer& buffer, cl_map_flags flags, Bytes size) const {
    return device_.queue.enqueueMapBuffer(buffer, CL_TRUE, flags, 0, size.value);
  }

  template <class Use>
  void while_mapped(cl_map_flags flags, Bytes size, const Use& use) const {
    void* mapped = map(array_.buffer, flags, size);
    use(mapped);
    device_.queue.enqueueUnmapMemObject(array_.buffer, mapped);
  }

  const Queue& device_;
  HostMemory memory_;
  Bytes size_;
  cl::Kernel fill_;
  cl::Kernel compare_;
  cl::Kernel touch_;
  std::optional<os::Pages> pages_;  // Before the array, which may live in them.
  cl::Buffer staging_;
  void* host_ = nullptr;
  Array array_;
};

}  // namespace

std::unique_ptr<Link> make_link(Queue& device, HostMemory memory, Bytes size) {
  if (memory == HostMemory::shared && !device.context.info.shares_host_memory)
    return nullptr;
  return device.watched([&] {
    const cl::Program& program = device.context.build("host_link.cl", embedded_source("host_link.cl"));
    return std::make_unique<BufferLink>(device, program, memory, size);
  });
}

}  // namespace clsweep
