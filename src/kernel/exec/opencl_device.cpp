#include <algorithm>

#include <fmt/format.h>

#include "device/context.hpp"
#include "device/management.hpp"
#include "kernel/check/user_harness.hpp"
#include "kernel/check/workbench.hpp"
#include "kernel/exec/bound_kernel.hpp"
#include "kernel/exec/device.hpp"
#include "kernel/source/source.hpp"

namespace clsweep {
namespace {

class SweepDevice final : public Device {
 public:
  explicit SweepDevice(const DeviceInfo& info)
      : bench_(info),
        throttle_(info),
        spin_(context_.build("spin.cl", embedded_source("spin.cl")), "clsweep_spin"),
        spin_result_(context_.context, CL_MEM_READ_WRITE, sizeof(cl_uint)) {}

  ~SweepDevice() override { release_arrays(); }

  [[nodiscard]] const DeviceInfo& info() const override { return context_.info; }

  void compile(const Kernel& kernel, const Variant& variant) override {
    with_faults([&] {
      build_kernel(context_, kernel, {variant, {}, Workgroups{1}, GroupSize{1}});
      bench_.supports.of(kernel, variant.type);
    });
  }

  void build_ahead(const Kernel& kernel, const Point& point) override {
    context_.build_ahead(point_source(kernel, point, info()), build_options(kernel, point.variant, info()));
    context_.build_ahead(support_source(kernel, point.variant.type, info()));
  }

  void stop_building_ahead() override { context_.stop_building_ahead(); }

  void select(const Kernel& kernel, const Point& point) override {
    bound_.reset();
    BoundKernel bound = bind(kernel, point);
    if (harness_ && !harness_->serves(kernel, point))
      release_arrays();
    if (!harness_)
      harness_ = kernel.author == Author::user ? std::make_unique<UserHarness>(context_, bench_.supports,
                                                                               bench_.observer, kernel, point)
                                               : built_in_harness(context_, bench_.supports, point);
    changing_arrays([&] { harness_->prepare(bound); });
    bound_.emplace(std::move(bound));
  }

  Batch launch(std::span<const Window> windows) override {
    const auto together = [&](std::span<const Window> some) {
      return timed(some.size(), [&](std::size_t i) { return bound_->enqueue(some[i]); });
    };
    if (!harness_->works_in_place())
      return together(windows);
    // On its own output a kernel does other work: it finds its data sorted, or worn down to denormals. The
    // data is put back after a launch and not before, when that would leave the window in a cache.
    Batch all;
    for (const Window& window : windows) {
      const Batch one = together({&window, 1});
      // A batch pays for the first launch's queueing alone.
      all.host += all.events.empty() ? one.host : std::max(one.host - spin(0, 1).host, one.host / 2);
      all.events.push_back(one.events.front());
      changing_arrays([&] { harness_->restore_inputs(window); });
    }
    return all;
  }

  Seconds call(std::span<const Window> windows, Method method) override {
    return with_faults([&] {
      // A program's queue has no profiling, which makes every launch dearer.
      if (!plain_queue_)
        plain_queue_.emplace(context_.context, context_.device);
      return bound_->call(*plain_queue_, windows, method);
    });
  }

  Check check(Window window, Scrutiny scrutiny) override {
    Check check;
    changing_arrays([&] { check = harness_->check(*bound_, window, scrutiny); });
    check.resources = bound_->resources();
    return check;
  }

  Batch spin(std::uint32_t rounds, std::size_t launches) override {
    return timed(launches, [&](std::size_t) {
      spin_.setArg(0, spin_result_);
      spin_.setArg(1, cl_uint{rounds});
      cl::Event event;
      context_.queue.enqueueNDRangeKernel(spin_, cl::NullRange, cl::NDRange{1}, cl::NDRange{1}, nullptr,
                                          &event);
      return LaunchEvents{event, event};
    });
  }

  Workbench* lend() override {
    release_arrays();
    return &bench_;
  }

  [[nodiscard]] std::optional<ByteCount> byte_count() const override { return harness_->byte_count(); }

  std::optional<LaunchTraffic> observed_traffic() override {
    std::optional<LaunchTraffic> seen;
    changing_arrays([&] { seen = harness_->traffic_of(*bound_); });
    return seen;
  }

  bool throttled() override { return throttle_.throttled(); }

 private:
  template <class Enqueue>
  Batch timed(std::size_t launches, const Enqueue& enqueue) {
    return with_faults([&] {
      std::vector<LaunchEvents> queued;
      queued.reserve(launches);
      const Stopwatch clock;
      for (std::size_t i = 0; i < launches; ++i)
        queued.push_back(enqueue(i));
      context_.queue.finish();
      Batch batch{.host = clock.elapsed()};
      for (const LaunchEvents& events : queued) {
        // A launch that fails on the device need not fail the wait.
        if (const cl_int status = events.last.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); status < 0)
          throw cl::Error(status, "the launch");
        batch.events.push_back(event_time(events.first, events.last));
      }
      return batch;
    });
  }

  // After a failure nobody knows what the arrays hold, so the next point makes new ones.
  template <class Work>
  void changing_arrays(const Work& work) {
    try {
      with_faults(work);
      with_faults([&] { context_.queue.finish(); });  // None of it may run into the next timed batch.
    } catch (const Refusal&) {
      throw;
    } catch (const Fault&) {
      release_arrays();
      throw;
    }
  }

  void release_arrays() {
    clFinish(context_.queue());  // Queued work may still use their host pages. An error changes nothing here.
    if (plain_queue_)
      clFinish((*plain_queue_)());
    bound_.reset();
    harness_.reset();
  }

  BoundKernel bind(const Kernel& kernel, const Point& point) {
    try {
      return with_faults([&] { return BoundKernel{context_, kernel, point, kernel.entry}; });
    } catch (const BuildFault& fault) {
      // It has been built before, so these macros or this launch are what it does not take.
      if (kernel.author == Author::user)
        throw Refusal("it does not build: " + first_error(fault));
      throw;
    }
  }

  Workbench bench_;
  Context& context_ = bench_.context;
  ThrottleMonitor throttle_;
  cl::Kernel spin_;
  cl::Buffer spin_result_;
  std::unique_ptr<Harness> harness_;
  std::optional<cl::CommandQueue> plain_queue_;
  std::optional<BoundKernel> bound_;
};

}  // namespace

std::unique_ptr<Device> open_device(const DeviceInfo& info) {
  return with_faults([&] { return std::make_unique<SweepDevice>(info); });
}

}  // namespace clsweep
