#include "kernel/exec/bound_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "device/vendor.hpp"
#include "kernel/exec/image_object.hpp"
#include "kernel/source/source.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/variants.hpp"

namespace clsweep {
namespace {

void enqueue_groups(const cl::CommandQueue& queue, const cl::Kernel& entry, const Grid& groups, Shape shape,
                    std::size_t dimensions, const Grid& offset, cl::Event* event) {
  const auto range = [&](const Grid& sides) {
    return dimensions == 3   ? cl::NDRange{sides[0], sides[1], sides[2]}
           : dimensions == 2 ? cl::NDRange{sides[0], sides[1]}
                             : cl::NDRange{sides[0]};
  };
  const auto [x, y, z] = shape.sides;
  try {
    queue.enqueueNDRangeKernel(entry, offset == Grid{} ? cl::NullRange : range(offset),
                               range({groups[0] * x, groups[1] * y, groups[2] * z}), range({x, y, z}),
                               nullptr, event);
  } catch (const cl::Error& error) {
    // The limit that a driver states for a kernel is often too low, so the launch itself is the test.
    switch (error.err()) {
      case CL_INVALID_WORK_GROUP_SIZE:
      case CL_INVALID_WORK_ITEM_SIZE:
      case CL_INVALID_GLOBAL_WORK_SIZE:
      case CL_INVALID_GLOBAL_OFFSET:
      case CL_OUT_OF_RESOURCES: throw Refusal("the driver refuses this launch: " + describe_error(error));
      default: throw;
    }
  }
}

template <class Real>
double read_and_fold(const cl::CommandQueue& queue, const cl::Buffer& partials, Workgroups groups,
                     Fold fold) {
  std::vector<Real> values(groups.value);
  queue.enqueueReadBuffer(partials, CL_TRUE, 0, values.size() * sizeof(Real), values.data());
  const auto is_below = [](Real one, Real other) {
    return one < other || std::isnan(other);
  };  // A NaN stays.
  return fold == Fold::max ? std::ranges::max(values, is_below)
                           : std::accumulate(values.begin(), values.end(), 0.0);
}

// Some drivers end the process at a launch that has the wrong size or too much local memory.
void refuse_impossible(const BoundKernel& bound, Bytes local_arguments) {
  const cl::Device& device = bound.context.device;
  if (const auto shape = compiled_shape(bound.context, bound.entry); shape && shape != shape_of(bound.point))
    throw Refusal("the kernel requires groups of " + describe(*shape));
  const Bytes needed =
      local_arguments + Bytes{bound.entry.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device)};
  if (const Bytes most{device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()}; needed > most)
    throw Refusal(fmt::format("a group needs {} of local memory, and the device has {}", describe(needed),
                              describe(most)));
  for (cl_uint index = 0; index < bound.kernel.arguments.size(); ++index) {
    const Argument& argument = bound.kernel.arguments[index];
    const ElementType planned = argument.type_in(bound.point.variant).scalar;
    const auto declared = data_type_from(split(declared_type(bound.entry, index).value_or(""), "*").front());
    if (declared && argument.role != Role::null && declared->scalar != planned &&
        planned != ElementType::uint8)
      throw Refusal(
          fmt::format("these macros make {} {}, not {}; sweep each type with a descriptor of its own",
                      argument.name, name(declared->scalar), name(planned)));
  }
}

void set_bytes(cl::Kernel& entry, cl_uint index, const std::string& bytes) {
  entry.setArg(index, bytes.size(), bytes.data());
}

}  // namespace

std::string build_options(const DescribedSource& kernel, const Variant& variant, const DeviceInfo& device) {
  // PoCL prints a count of warnings, and warns of every vector that is wider than a register.
  return kernel.author == Author::user ? "-w -cl-kernel-arg-info " + kernel.options
                                       : "-w" + dialect_for(variant, device).options;
}

const cl::Program& build_kernel(Context& context, const DescribedSource& kernel, const Point& point,
                                const std::string& appended) {
  return context.build(kernel.author == Author::user ? kernel.file_name : describe(point.variant),
                       point_source(kernel, point, context.info) + appended,
                       build_options(kernel, point.variant, context.info));
}

cl::Kernel entry_point(const cl::Program& program, const std::string& function,
                       const DescribedSource& kernel) {
  try {
    return {program, function.c_str()};
  } catch (const cl::Error& error) {
    if (error.err() == CL_INVALID_KERNEL_NAME)
      throw BuildFault(fmt::format("{} has no kernel named '{}'", kernel.file_name, function));
    throw;
  }
}

std::optional<Shape> compiled_shape(const Context& context, const cl::Kernel& entry) {
  const auto sides = entry.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(context.device);
  return shape_from(fmt::to_string(fmt::join(sides, "x")));
}

std::optional<std::string> declared_type(const cl::Kernel& entry, cl_uint index) {
  try {
    return std::string{trimmed(entry.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index))};
  } catch (const cl::Error&) {
    return std::nullopt;
  }
}

BoundKernel::BoundKernel(Context& device, const Kernel& described, Point launch, const std::string& function,
                         const cl::Program* copy)
    : context(device),
      kernel(described),
      point(std::move(launch)),
      groups(groups_at(kernel, point)),
      buffers(kernel.arguments.size()),
      images(buffers.size()) {
  const cl::Program& program = copy != nullptr ? *copy : build_kernel(device, kernel, point);
  entry = entry_point(program, function, kernel);
  if (point.variant.finish == Finish::launch)
    second_pass = cl::Kernel{program, "clsweep_second_pass"};
  Bytes local_arguments;
  for (const Argument& argument : kernel.arguments)
    if (argument.role == Role::scratch)
      local_arguments = local_arguments + size_at(kernel, argument, point);
  if (kernel.author == Author::user)
    refuse_impossible(*this, local_arguments);
  for (cl_uint index = 0; index < kernel.arguments.size(); ++index) {
    const Argument& argument = kernel.arguments[index];
    if (argument.role == Role::scratch)
      entry.setArg(index, cl::Local(size_at(kernel, argument, point).value));
    else if (argument.role == Role::value)
      set_bytes(entry, index, value_at(kernel, argument, point));
    else if (argument.role == Role::sampler)
      entry.setArg(index, samplers_.emplace_back(sampler_object(context, argument.sampler)));
    else if (argument.role == Role::null)
      entry.setArg(index, cl::Buffer{});
  }
  if (has_stride_or_offset(point.variant)) {
    entry.setArg(static_cast<cl_uint>(buffers.size()), static_cast<cl_uint>(point.variant.stride.value));
    entry.setArg(static_cast<cl_uint>(buffers.size() + 1), static_cast<cl_uint>(point.variant.offset.value));
  }
}

Resources BoundKernel::resources() const try {
  const std::string log =
      entry.getInfo<CL_KERNEL_PROGRAM>().getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device);
  return {registers_in_log(log, kernel.entry),
          Bytes{entry.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(context.device)}};
} catch (const cl::Error&) {
  return {};
}

std::vector<cl::Buffer> BoundKernel::arrays() const {
  std::vector<cl::Buffer> found;
  for (std::size_t index = 0; index < buffers.size(); ++index)
    if (is_array(kernel.arguments[index].role))
      found.push_back(buffers[index]);
  return found;
}

void BoundKernel::set_places() {
  const auto index = static_cast<cl_uint>(buffers.size() + (has_stride_or_offset(point.variant) ? 2 : 0));
  entry.setArg(index, total_place_);
  entry.setArg(index + 1, carried_place_);
}

void BoundKernel::set_arguments(Window window) {
  for (cl_uint index = 0; index < buffers.size(); ++index) {
    const Argument& argument = kernel.arguments[index];
    const Elements extent = argument.role == Role::first   ? window.first
                            : argument.role == Role::count ? window.count
                                                           : length();
    if (argument.image)
      entry.setArg(index, images[index]);
    else if (is_buffer(argument.role))
      entry.setArg(index, buffers[index]);
    else if (is_extent(argument.role))  // Little-endian, and known to fit.
      entry.setArg(index, argument.type_in(point.variant).size().value, &extent.value);
  }
  if (ends_in_one_launch(point.variant.finish))
    set_places();
  if (!second_pass)
    return;
  second_pass->setArg(0, partials);
  second_pass->setArg(1, total);
  second_pass->setArg(2, cl::Local(size_of(point.variant.type).value *
                                   second_pass_size(point.group_size, context.info).value));
  second_pass->setArg(3, cl_ulong{point.groups.value});
}

void BoundKernel::launch(const cl::CommandQueue& queue, LaunchEvents* events) {
  if (point.variant.finish == Finish::atomic) {
    std::swap(total_place_, carried_place_);
    set_places();
  }
  enqueue_groups(queue, entry, groups, shape_of(point), kernel.dimensions(), kernel.global_offset(),
                 events != nullptr ? &events->first : nullptr);
  if (second_pass)
    enqueue_groups(queue, *second_pass, {1, 1, 1}, line_of(second_pass_size(point.group_size, context.info)),
                   1, {}, events != nullptr ? &events->last : nullptr);
  else if (events != nullptr)
    events->last = events->first;
}

double BoundKernel::fold_on_host(const cl::CommandQueue& queue) {
  const auto fold = point.variant.type == ElementType::float64 ? read_and_fold<double> : read_and_fold<float>;
  return fold(queue, partials, point.groups, kernel.reduction->fold);
}

LaunchEvents BoundKernel::enqueue(Window window) {
  set_arguments(window);
  LaunchEvents events;
  launch(context.queue, &events);
  return events;
}

Batch BoundKernel::run(Window window) {
  context.queue.finish();
  const Stopwatch clock;
  const LaunchEvents events = enqueue(window);
  context.queue.finish();
  Batch batch{{event_time(events.first, events.last)}, clock.elapsed()};
  // The check looks for every result in one place.
  if (const std::size_t size = size_of(point.variant.type).value; ends_in_one_launch(point.variant.finish))
    context.queue.enqueueCopyBuffer(partials, total, total_place_ * size, 0, size);
  if (point.variant.finish == Finish::host) {
    const double wide = fold_on_host(context.queue);
    const auto narrow = static_cast<float>(wide);
    const void* result =
        point.variant.type == ElementType::float64 ? static_cast<const void*>(&wide) : &narrow;
    context.queue.enqueueWriteBuffer(total, CL_TRUE, 0, size_of(point.variant.type).value, result);
  }
  return batch;
}

Seconds BoundKernel::call(const cl::CommandQueue& queue, std::span<const Window> windows, Method method) {
  set_arguments(windows.front());
  const auto first = static_cast<cl_uint>(std::ranges::find(kernel.arguments, Role::first, &Argument::role) -
                                          kernel.arguments.begin());
  const Finish finish = point.variant.finish;
  const std::size_t size = size_of(point.variant.type).value;
  cl_double result = 0;
  const Stopwatch clock;
  for (const Window& window : windows) {
    entry.setArg(first, cl_ulong{window.first.value});
    launch(queue, nullptr);
    if (finish == Finish::host)
      result = fold_on_host(queue);
    else if (method == Method::waited && finish == Finish::none)
      queue.finish();
    else if (method == Method::waited)
      queue.enqueueReadBuffer(second_pass ? total : partials, CL_TRUE, second_pass ? 0 : total_place_ * size,
                              size, &result);
  }
  queue.finish();
  const Seconds time = clock.elapsed();
  [[maybe_unused]] const volatile cl_double used = result;  // Or the host's folding could be optimised away.
  return time;
}

std::string first_error(const BuildFault& fault) {
  const auto lines = split(fault.what(), "\n");
  const auto found = std::find_if(lines.begin() + 1, lines.end(), [](const std::string& line) {
    return lower_case(line).find("error") != std::string::npos;
  });
  return found == lines.end() ? lines.front() : *found;
}

}  // namespace clsweep
