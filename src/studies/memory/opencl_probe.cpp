#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include <fmt/format.h>

#include "base/os/os.hpp"
#include "device/context.hpp"
#include "kernel/source/source.hpp"
#include "measure/timing.hpp"
#include "studies/memory/measuring.hpp"

namespace clsweep::memory {
namespace {

constexpr std::uint64_t words_per_tile = tile_size.value / word_size.value;

// Groups add their sums to different words, so that they do not queue for one.
using ChecksumSlots = std::array<cl_uint, 1024>;

class OpenclProbe final : public Probe {
 public:
  OpenclProbe(const DeviceInfo& device, Bytes largest)
      : context_(device),
        on_cpu_(device.kind == DeviceKind::cpu),
        group_(std::bit_floor(std::min<std::uint64_t>(device.max_group_size.value, 256))),
        words_(context_.allocate(largest)),
        results_(context_.context, CL_MEM_READ_WRITE, sizeof(ChecksumSlots)) {
    // A CPU core streams through a tile alone. On a GPU, neighbouring work-items read neighbouring vectors.
    const cl::Program& program = context_.build(
        "memory_probe.cl", embedded_source("memory_probe.cl"),
        fmt::format("-DTILE_WORDS={0} -DLANES={1} -DVECTOR=uint{2} -DVECTOR_WORDS={2} -DSLOTS={3}",
                    words_per_tile, on_cpu_ ? 1 : std::min<std::uint64_t>(group_.value, 64), on_cpu_ ? 16 : 4,
                    ChecksumSlots{}.size()));
    fill_ = cl::Kernel{program, "memory_fill"};
    link_ = cl::Kernel{program, "memory_link"};
    chase_ = cl::Kernel{program, "memory_chase"};
    read_ = cl::Kernel{program, "memory_read"};
  }

  // After a failure, work on the host's pages may still be queued.
  ~OpenclProbe() override { clFinish(context_.queue()); }

  [[nodiscard]] Bytes cache_line() const override { return context_.info.cache_line; }

  [[nodiscard]] Tiles run_length(Tiles lap) const override { return run_length_on(context_.info, lap); }

  void fill(Tiles lap) override {
    one_core_.reset();
    constexpr std::uint64_t piece = 1 << 22;
    const std::uint64_t words = lap.value * words_per_tile;
    for (std::uint64_t first = 0; first < words; first += piece)
      launch(fill_, Workgroups{std::min(piece, words - first) / group_.value}, group_, first);
  }

  Launched<Checksum> read(Tiles lap, Tiles first, Tiles count) override {
    const Tiles run = std::min(count, run_length(lap));
    const Workgroups groups{count.value == 0 ? 1 : count.value / run.value};
    ChecksumSlots slots{};
    const Seconds time =
        launch_for(slots, read_, groups, on_cpu_ ? GroupSize{1} : group_, lap.value, first.value, run.value);
    return {Checksum{std::accumulate(slots.begin(), slots.end(), cl_uint{0})}, time};
  }

  void link(const Chain& chain) override {
    constexpr std::uint64_t piece = 1 << 18;
    const std::uint64_t nodes = chain.lap().value;
    for (std::uint64_t first = 0; first < nodes; first += piece)
      launch(link_, Workgroups{divide_up(std::min(piece, nodes - first), group_.value)}, group_, first, nodes,
             chain.bits(), chain.stride_words());
    // A CPU driver gives each launch to any of its threads, and the chain would be in another core's caches.
    if (on_cpu_ && !one_core_)
      one_core_.emplace();
  }

  Launched<Walk> chase(WordIndex start, Hops length) override {
    std::array<cl_uint, 2> result{1, 1};  // No node lies at an odd word.
    const Seconds time = launch_for(result, chase_, Workgroups{1}, GroupSize{1}, start.value,
                                    length.value / hops_per_round.value);
    return {{WordIndex{result[0]}, Checksum{result[1]}}, time};
  }

 private:
  static const cl::Buffer& argument(const cl::Buffer& buffer) { return buffer; }
  static cl_uint argument(std::uint64_t number) { return static_cast<cl_uint>(number); }

  // Every kernel takes the words first.
  template <class... Arguments>
  Seconds launch(cl::Kernel& kernel, Workgroups groups, GroupSize size, const Arguments&... arguments) {
    os::throw_if_interrupted();
    return with_faults([&] {
      return time_once([&] {
        enqueue_kernel(context_.queue, kernel, groups, size, words_.buffer, argument(arguments)...);
        context_.queue.finish();
      });
    });
  }

  // The kernel's second argument starts as `result` and is read back into it.
  template <class Result, class... Arguments>
  Seconds launch_for(Result& result, cl::Kernel& kernel, Workgroups groups, GroupSize size,
                     const Arguments&... arguments) {
    return with_faults([&] {
      context_.queue.enqueueWriteBuffer(results_, CL_TRUE, 0, sizeof result, result.data());
      context_.queue.finish();
      const Seconds time = launch(kernel, groups, size, results_, arguments...);
      context_.queue.enqueueReadBuffer(results_, CL_TRUE, 0, sizeof result, result.data());
      return time;
    });
  }

  Context context_;
  bool on_cpu_;
  GroupSize group_;
  Array words_;
  cl::Buffer results_;
  cl::Kernel fill_;
  cl::Kernel link_;
  cl::Kernel chase_;
  cl::Kernel read_;
  std::optional<os::OnOneCore> one_core_;  // From `link` to the next `fill`.
};

}  // namespace

std::unique_ptr<Probe> open_memory_probe(const DeviceInfo& device, Bytes largest) {
  return with_faults([&] { return std::make_unique<OpenclProbe>(device, largest); });
}

}  // namespace clsweep::memory
