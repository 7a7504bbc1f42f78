#include "kernel/bound_kernel.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "device/vendor.hpp"
#include "kernel/geometry.hpp"
#include "kernel/source.hpp"
#include "point/hints.hpp"

namespace clsweep {
namespace {

cl::Event enqueue_groups(const Context& context, const cl::Kernel& entry, const Grid& groups, Shape shape,
                         std::size_t dimensions) {
  const auto range = [&](const Grid& times) {
    const auto side = [&](std::size_t i) { return times[i] * shape.sides[i]; };
    return dimensions == 3   ? cl::NDRange{side(0), side(1), side(2)}
           : dimensions == 2 ? cl::NDRange{side(0), side(1)}
                             : cl::NDRange{side(0)};
  };
  cl::Event event;
  try {
    context.queue.enqueueNDRangeKernel(entry, cl::NullRange, range(groups), range({1, 1, 1}), nullptr,
                                       &event);
  } catch (const cl::Error& error) {
    // The limit that a driver states for a kernel is often too low, so the launch itself is the test.
    switch (error.err()) {
      case CL_INVALID_WORK_GROUP_SIZE:
      case CL_INVALID_WORK_ITEM_SIZE:
      case CL_INVALID_GLOBAL_WORK_SIZE:
      case CL_OUT_OF_RESOURCES: throw Refusal("the driver refuses this launch: " + describe_error(error));
      default: throw;
    }
  }
  return event;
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
    if (declared && declared->scalar != planned && planned != ElementType::uint8)
      throw Refusal(
          fmt::format("these macros make {} {}, not {}; sweep each type with a descriptor of its own",
                      argument.name, name(declared->scalar), name(planned)));
  }
}

void set_bytes(cl::Kernel& entry, cl_uint index, const std::string& bytes) {
  entry.setArg(index, bytes.size(), bytes.data());
}

}  // namespace

std::string build_options(const Kernel& kernel) {
  // PoCL prints a count of warnings, and warns of every vector that is wider than a register.
  return kernel.author == Author::user ? "-w -cl-kernel-arg-info " + kernel.options : "-w";
}

const cl::Program& build_kernel(Context& context, const Kernel& kernel, const Point& point,
                                const std::string& appended) {
  return context.build(kernel.author == Author::user ? kernel.file_name : describe(point.variant),
                       point_source(kernel, point, context.info) + appended, build_options(kernel));
}

cl::Kernel entry_point(const cl::Program& program, const std::string& function, const Kernel& kernel) {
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

BoundKernel::BoundKernel(Context& device, const Kernel& described, Point launch, const std::string& function)
    : context(device),
      kernel(described),
      point(std::move(launch)),
      groups(groups_at(kernel, point)),
      buffers(kernel.arguments.size()) {
  const cl::Program& program = build_kernel(device, kernel, point);
  entry = entry_point(program, function, kernel);
  if (std::ranges::count(hint_words(point.variant.hints), second_pass_hint) > 0)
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

LaunchEvents BoundKernel::enqueue(Window window) {
  for (cl_uint index = 0; index < buffers.size(); ++index) {
    const Argument& argument = kernel.arguments[index];
    const Elements extent = argument.role == Role::first   ? window.first
                            : argument.role == Role::count ? window.count
                                                           : length();
    if (is_buffer(argument.role))
      entry.setArg(index, buffers[index]);
    else if (is_extent(argument.role))  // Little-endian, and known to fit.
      entry.setArg(index, argument.type_in(point.variant).size().value, &extent.value);
  }
  const cl::Event first = enqueue_groups(context, entry, groups, shape_of(point), kernel.range.size());
  if (!second_pass)
    return {first, first};
  const GroupSize size = std::max(point.group_size, std::min(context.info.max_group_size, GroupSize{256}));
  second_pass->setArg(0, partials);
  second_pass->setArg(1, total);
  second_pass->setArg(2, cl::Local(size_of(point.variant.type).value * size.value));
  second_pass->setArg(3, cl_ulong{point.groups.value});
  return {first, enqueue_groups(context, *second_pass, {1, 1, 1}, line_of(size), 1)};
}

Batch BoundKernel::run(Window window) {
  context.queue.finish();
  const Stopwatch clock;
  const LaunchEvents events = enqueue(window);
  context.queue.finish();
  return {{event_time(events.first, events.last)}, clock.elapsed()};
}

}  // namespace clsweep
