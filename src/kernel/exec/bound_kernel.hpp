#pragma once
// A compiled kernel with its buffers and launch sizes.

#include <optional>
#include <vector>

#include "kernel/exec/array_pool.hpp"

namespace clsweep {

// One launch: a single kernel, or both passes of a reduction.
struct LaunchEvents {
  cl::Event first;
  cl::Event last;
};

std::string build_options(const DescribedSource& kernel, const Variant& variant, const DeviceInfo& device);

// The program that is measured at this point, with `appended` after it. Throws BuildFault, as the next does.
const cl::Program& build_kernel(Context& context, const DescribedSource& kernel, const Point& point,
                                const std::string& appended = "");
cl::Kernel entry_point(const cl::Program& program, const std::string& function,
                       const DescribedSource& kernel);
// A driver's log may open with lines that only say where the first error was included from.
std::string first_error(const BuildFault& fault);
// Its reqd_work_group_size, if it has one.
std::optional<Shape> compiled_shape(const Context& context, const cl::Kernel& entry);
// As `float4*`. Not every driver keeps this.
std::optional<std::string> declared_type(const cl::Kernel& entry, cl_uint index);

// The places that a finish may need behind the partial results. They must start at zero.
inline constexpr std::uint64_t finish_places = 2;

struct BoundKernel {
  // Builds it, and sets its values and local memory. Throws Refusal if this build cannot take the launch.
  // `copy` takes the place of its own program.
  BoundKernel(Context& device, const Kernel& described, Point launch, const std::string& function,
              const cl::Program* copy = nullptr);

  const Context& context;
  const Kernel& kernel;
  Point point;
  Grid groups;
  cl::Kernel entry;
  std::vector<cl::Buffer> buffers;  // By argument.
  std::vector<cl::Memory> images;   // The same. A kernel gets these in place of the buffers of their texels.
  std::optional<cl::Kernel> second_pass;
  // A built-in kernel's buffers again, as its check wants them.
  std::vector<SeededArray> inputs;
  std::optional<SeededArray> output;
  cl::Buffer partials;
  cl::Buffer total;  // With a finish, the result after `run`.

  [[nodiscard]] Elements length() const { return elements_in(point.array, point.variant.type); }

  // The arrays in the order of the kernel's arguments.
  [[nodiscard]] std::vector<cl::Buffer> arrays() const;
  [[nodiscard]] Resources resources() const;

  void set_arguments(Window window);
  // Throws Refusal if the driver will not take the launch sizes.
  LaunchEvents enqueue(Window window);
  // The same on an idle queue, waited for and timed.
  Batch run(Window window);
  // As Device::call, for windows of one length, on an idle queue.
  Seconds call(const cl::CommandQueue& queue, std::span<const Window> windows, Method method);

 private:
  void set_places();
  // With the arguments as they are. `events` may be null.
  void launch(const cl::CommandQueue& queue, LaunchEvents* events);
  double fold_on_host(const cl::CommandQueue& queue);

  std::vector<cl::Sampler> samplers_;

  // For a finish in the same launch, places in `partials` behind the groups' own: of the last result, and of
  // what a launch leaves at zero for the next, which is the count of groups that have ended or the next
  // total.
  cl_uint total_place_ = static_cast<cl_uint>(point.groups.value);
  cl_uint carried_place_ = total_place_ + 1;
};

}  // namespace clsweep
