#include <algorithm>

#include <fmt/format.h>

#include "device/context.hpp"
#include "device/management.hpp"
#include "kernel/bound_kernel.hpp"
#include "kernel/device.hpp"
#include "kernel/source.hpp"
#include "point/hints.hpp"

namespace clsweep {
namespace {

// A mistake here would have the kernel overrun its arrays, or take a number for a pointer.
void check_declaration(const cl::Kernel& entry, cl_uint index, const Kernel& kernel, ElementType type) {
  const auto& [argument, role] = kernel.arguments[index];
  cl_kernel_arg_address_qualifier space = 0;
  if (clGetKernelArgInfo(entry(), index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr) !=
      CL_SUCCESS)
    return;  // Not every driver keeps this.
  const std::string declared = entry.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
  const bool is_buffer = is_array(role) || role == Role::partials;
  const bool in_memory = space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  const bool other_type = declared.starts_with(type == ElementType::float32 ? "double" : "float");
  if (is_buffer != in_memory || (role == Role::scratch) != (space == CL_KERNEL_ARG_ADDRESS_LOCAL) ||
      other_type)
    throw BuildFault(
        fmt::format("argument {} in {} is a {}, but the descriptor has {}:{} and the type {}; correct its "
                    "'arguments' or 'type'",
                    index + 1, kernel.file_name, declared, argument, name(role), name(type)));
}

// A user's descriptor may not match the source.
cl::Kernel entry_point(const cl::Program& program, const std::string& name, const Kernel& kernel,
                       ElementType type) {
  try {
    cl::Kernel entry{program, name.c_str()};
    if (const cl_uint count = entry.getInfo<CL_KERNEL_NUM_ARGS>(); count != kernel.arguments.size())
      throw BuildFault(fmt::format("{} in {} has {} arguments, but its descriptor lists {}", name,
                                   kernel.file_name, count, kernel.arguments.size()));
    for (cl_uint index = 0; index < kernel.arguments.size(); ++index) {
      if (kernel.author == Author::user)
        check_declaration(entry, index, kernel, type);
      if (const Role role = kernel.arguments[index].role;
          role == Role::first || role == Role::count || role == Role::length)
        entry.setArg(index, cl_ulong{0});
    }
    return entry;
  } catch (const cl::Error& error) {
    if (error.err() == CL_INVALID_KERNEL_NAME)
      throw BuildFault(fmt::format("{} has no kernel named '{}'", kernel.file_name, name));
    if (error.err() == CL_INVALID_ARG_SIZE)
      throw BuildFault(
          fmt::format("{} in {} must declare first, count and length as ulong", name, kernel.file_name));
    throw;
  }
}

class SweepDevice final : public Device {
 public:
  explicit SweepDevice(const DeviceInfo& info)
      : context_(info),
        throttle_(info),
        spin_(context_.build("spin.cl", embedded_source("spin.cl")), "clsweep_spin"),
        spin_result_(context_.context, CL_MEM_READ_WRITE, sizeof(cl_uint)) {}

  ~SweepDevice() override { release_arrays(); }

  [[nodiscard]] const DeviceInfo& info() const override { return context_.info; }

  void compile(const Kernel& kernel, const Variant& variant) override {
    with_faults([&] {
      bind(kernel, {variant, {}, Workgroups{1}, GroupSize{1}});
      support_for(kernel, variant.type);
    });
  }

  void select(const Kernel& kernel, const Point& point) override {
    bound_.reset();
    BoundKernel bound = with_faults([&] { return bind(kernel, point); });
    support_ = with_faults([&] { return &support_for(kernel, point.variant.type); });
    changing_arrays([&] { attach_arrays(bound); });
    if (kernel.has(Role::partials))
      with_faults([&] { attach_partials(bound); });
    bound_.emplace(std::move(bound));
  }

  Batch launch(std::span<const Window> windows) override {
    return timed(windows.size(), [&](std::size_t i) { return bound_->enqueue(windows[i]); });
  }

  Check check(Window window) override {
    Check check;
    changing_arrays([&] { check = check_launch(*bound_, *support_, window); });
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

  bool throttled() override { return throttle_.throttled(); }

 private:
  template <class Enqueue>
  Batch timed(std::size_t launches, const Enqueue& enqueue) {
    return with_faults([&] {
      std::vector<LaunchEvents> queued;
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
    } catch (const Fault&) {
      release_arrays();
      throw;
    }
  }

  void release_arrays() {
    clFinish(context_.queue());  // Queued work may still use their host pages. An error changes nothing here.
    bound_.reset();
    pool_.reset();
  }

  SupportProgram& support_for(const Kernel& kernel, ElementType type) {
    return supports_.try_emplace(support_source(kernel, type, info()), context_, kernel, type).first->second;
  }

  BoundKernel bind(const Kernel& kernel, const Point& point) {
    // PoCL prints a count of warnings, and warns of every vector that is wider than a register.
    const cl::Program& program =
        context_.build(describe(point.variant), point_source(kernel, point, info()),
                       kernel.author == Author::user ? "-w -cl-kernel-arg-info" : "-w");
    BoundKernel bound{context_, kernel, point,
                      entry_point(program, kernel.entry, kernel, point.variant.type)};
    if (!kernel.reference.empty())
      bound.reference = entry_point(program, kernel.reference, kernel, point.variant.type);
    if (std::ranges::count(hint_words(point.variant.hints), second_pass_hint) > 0)
      bound.second_pass = cl::Kernel{program, "clsweep_second_pass"};
    return bound;
  }

  void attach_arrays(BoundKernel& bound) {
    if (!pool_ || !pool_->serves(bound.point)) {
      release_arrays();
      pool_.emplace(context_, bound.point.variant.type, bound.point.array);
    }
    for (std::size_t number = 0; number < bound.kernel.count(Role::in); ++number)
      bound.inputs.push_back(pool_->input(number, *support_));
    if (bound.kernel.output())
      bound.output = pool_->output(*support_);
    if (bound.kernel.needs_spare_array())
      bound.spare = pool_->spare(*support_);
    // Pass after pass in place can wear values down to zeros or infinities, which compress.
    if (bound.kernel.has(Role::inout))
      support_->run("fill", {Elements{0}, bound.length()},
                    {.buffers = {bound.output->buffer}, .numbers = {bound.output->seed}});
    context_.queue.finish();
  }

  void attach_partials(BoundKernel& bound) {
    const Bytes needed = size_of(bound.point.variant.type) * bound.point.groups.value;
    if (needed > std::min(info().max_buffer, GiB))
      throw Refusal(fmt::format("the partial results would take {}", describe(needed)));
    if (needed > partials_size_) {
      partials_size_ = {};
      partials_ = cl::Buffer{context_.context, CL_MEM_READ_WRITE, needed.value};
      total_ = cl::Buffer{context_.context, CL_MEM_READ_WRITE, sizeof(cl_double)};
      partials_size_ = needed;
    }
    bound.partials = partials_;
    bound.total = total_;
  }

  Context context_;
  ThrottleMonitor throttle_;
  cl::Kernel spin_;
  cl::Buffer spin_result_;
  std::map<std::string, SupportProgram> supports_;  // By source.
  std::optional<ArrayPool> pool_;
  cl::Buffer partials_;
  cl::Buffer total_;
  Bytes partials_size_;
  SupportProgram* support_ = nullptr;
  std::optional<BoundKernel> bound_;
};

}  // namespace

std::unique_ptr<Device> open_device(const DeviceInfo& info) {
  return with_faults([&] { return std::make_unique<SweepDevice>(info); });
}

}  // namespace clsweep
