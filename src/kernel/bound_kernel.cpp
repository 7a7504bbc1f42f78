#include "kernel/bound_kernel.hpp"

#include <algorithm>

namespace clsweep {
namespace {

void set_arguments(cl::Kernel& entry, const BoundKernel& bound, const std::optional<SeededArray>& output,
                   Window window) {
  cl_uint index = 0;
  auto input = bound.inputs.begin();
  for (const Argument& argument : bound.kernel.arguments) {
    switch (argument.role) {
      case Role::in: entry.setArg(index, (input++)->buffer); break;
      case Role::out:
      case Role::inout: entry.setArg(index, output->buffer); break;
      case Role::partials: entry.setArg(index, bound.partials); break;
      case Role::scratch:
        entry.setArg(index,
                     cl::Local(size_of(bound.point.variant.type).value * bound.point.group_size.value));
        break;
      case Role::first: entry.setArg(index, cl_ulong{window.first.value}); break;
      case Role::count: entry.setArg(index, cl_ulong{window.count.value}); break;
      case Role::length: entry.setArg(index, cl_ulong{bound.length().value}); break;
    }
    ++index;
  }
}

cl::Event enqueue_groups(const Context& context, const cl::Kernel& entry, Workgroups groups, GroupSize size) {
  cl::Event event;
  try {
    context.queue.enqueueNDRangeKernel(entry, cl::NullRange, cl::NDRange{(groups * size).value},
                                       cl::NDRange{size.value}, nullptr, &event);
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

}  // namespace

std::vector<cl::Buffer> BoundKernel::arrays() const {
  std::vector<cl::Buffer> buffers;
  auto input = inputs.begin();
  for (const Argument& argument : kernel.arguments)
    if (is_array(argument.role))
      buffers.push_back(argument.role == Role::in ? (input++)->buffer : output->buffer);
  return buffers;
}

LaunchEvents BoundKernel::enqueue(Window window) {
  set_arguments(entry, *this, output, window);
  const cl::Event first = enqueue_groups(context, entry, point.groups, point.group_size);
  if (!second_pass)
    return {first, first};
  const GroupSize size = std::max(point.group_size, std::min(context.info.max_group_size, GroupSize{256}));
  second_pass->setArg(0, partials);
  second_pass->setArg(1, total);
  second_pass->setArg(2, cl::Local(size_of(point.variant.type).value * size.value));
  second_pass->setArg(3, cl_ulong{point.groups.value});
  return {first, enqueue_groups(context, *second_pass, Workgroups{1}, size)};
}

void BoundKernel::enqueue_reference(Window window) {
  set_arguments(*reference, *this, spare, window);
  context.queue.enqueueNDRangeKernel(*reference, cl::NullRange, cl::NDRange{window.count.value});
}

}  // namespace clsweep
