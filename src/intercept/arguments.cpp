#include "intercept/arguments.hpp"

#include <algorithm>
#include <cstring>

namespace clsweep::preload {

std::vector<Argument> Arguments::of(cl_kernel kernel) {
  const std::lock_guard lock{mutex_};
  return kernels_[kernel].arguments;
}

bool Arguments::uses_shared_memory(cl_kernel kernel) {
  const std::lock_guard lock{mutex_};
  const KernelObject& object = kernels_[kernel];
  return object.follows_pointers || std::ranges::any_of(object.arguments, [](const Argument& argument) {
           return std::holds_alternative<SharedPointer>(argument);
         });
}

bool Arguments::all_exist(const std::vector<Argument>& arguments) {
  const std::lock_guard lock{mutex_};
  return std::ranges::all_of(arguments, [&](const Argument& argument) {
    const auto* memory = std::get_if<Memory>(&argument);
    return memory == nullptr || memory_.contains(memory->handle);
  });
}

void Arguments::memory_made(cl_mem memory) {
  const auto size = info<std::size_t>(REAL(clGetMemObjectInfo), CL_MEM_SIZE, memory);
  const auto forget = [](cl_mem gone, void* self) {
    auto& arguments = *static_cast<Arguments*>(self);
    const std::lock_guard lock{arguments.mutex_};
    if (--arguments.memory_[gone].generations <= 0)
      arguments.memory_.erase(gone);
  };
  REAL(clSetMemObjectDestructorCallback)(memory, forget, this);
  const std::lock_guard lock{mutex_};
  samplers_.erase(memory);
  memory_[memory].size = size;
  ++memory_[memory].generations;
}

void Arguments::sampler_made(cl_sampler sampler) {
  const auto property = [&](cl_sampler_info what) {
    return info<cl_uint>(REAL(clGetSamplerInfo), what, sampler);
  };
  const Sampler properties{property(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
                           property(CL_SAMPLER_ADDRESSING_MODE), property(CL_SAMPLER_FILTER_MODE)};
  const std::lock_guard lock{mutex_};
  samplers_[sampler] = properties;
}

void Arguments::kernel_made(cl_kernel kernel, cl_kernel original) {
  const auto count = info<cl_uint>(REAL(clGetKernelInfo), CL_KERNEL_NUM_ARGS, kernel);
  const std::lock_guard lock{mutex_};
  kernels_[kernel] = original != nullptr ? kernels_[original] : KernelObject{std::vector<Argument>(count)};
}

void Arguments::set(cl_kernel kernel, cl_uint index, Argument argument) {
  const std::lock_guard lock{mutex_};
  kernels_[kernel].arguments.at(index) = std::move(argument);
}

void Arguments::after(Call<clSetKernelArg>& call) {
  const auto& [kernel, index, size, value] = call.arguments;
  if (!call.succeeded)
    return;
  Argument argument = LocalMemory{size};
  if (value != nullptr)
    argument = Value{{static_cast<const char*>(value), size}};
  if (void* handle = nullptr; value != nullptr && size == sizeof handle) {
    std::memcpy(&handle, value, size);
    const std::lock_guard lock{mutex_};
    if (const auto sampler = samplers_.find(handle); sampler != samplers_.end())
      argument = sampler->second;
    else if (const auto memory = memory_.find(handle); memory != memory_.end())
      argument = Memory{static_cast<cl_mem>(handle), memory->second.size};
  }
  set(kernel, index, std::move(argument));
}

void Arguments::after(Call<clSetKernelExecInfo>& call) {
  const std::lock_guard lock{mutex_};
  if (call.succeeded)
    kernels_[std::get<0>(call.arguments)].follows_pointers = true;
}

}  // namespace clsweep::preload
