#include "intercept/repeats.hpp"

#include <algorithm>
#include <cstring>

namespace clsweep::preload {

void Rebuilds::built(AnyCall& call, cl_program program, cl_device_id device) {
  auto* context = info<cl_context>(REAL(clGetProgramInfo), CL_PROGRAM_CONTEXT, program);
  const Build* build = &programs_.build_of(program, device);
  const std::lock_guard lock{mutex_};
  if (builds_.emplace(call.name, context, device, build).second) {
    needless_.erase(program);
    return;
  }
  needless_.insert(program);
  call.record.waste = capture::WasteKind::rebuild;
}

void Rebuilds::after(Call<clCreateKernel>& call) {
  const std::lock_guard lock{mutex_};
  if (!call.succeeded || !needless_.contains(std::get<0>(call.arguments)))
    return;
  needless_.insert(call.result);
  call.record.waste = capture::WasteKind::rebuild;
}

Reallocations::Block Reallocations::block_of(cl_mem memory) {
  return {info<cl_context>(REAL(clGetMemObjectInfo), CL_MEM_CONTEXT, memory),
          info<cl_mem_flags>(REAL(clGetMemObjectInfo), CL_MEM_FLAGS, memory),
          info<std::size_t>(REAL(clGetMemObjectInfo), CL_MEM_SIZE, memory)};
}

void Reallocations::made(Record& record, const void* handle, const Block& block) {
  record.is_counted = true;
  record.bytes = block.size;
  const std::lock_guard lock{mutex_};
  // Keeping such a buffer would not spare the copy, or the new memory that it lies over.
  if ((block.flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0)
    return;
  held_[handle] = {block, 1};
  const auto same = std::ranges::find(freed_, block, &Freed::block);
  if (same == freed_.end())
    return;
  record.waste = capture::WasteKind::reallocation;
  record.blames = same->release;
  // Beside allocating a smaller one, what the call costs anyway would be much.
  if (constexpr std::size_t large = 1 << 20; block.size >= large)
    unused_[handle] = same->release;
  freed_.erase(same);
}

void Reallocations::after(Call<clSetKernelArg>& call) {
  const auto& [kernel, index, size, value] = call.arguments;
  const void* handle = nullptr;
  if (!call.succeeded || size != sizeof handle || value == nullptr)
    return;
  std::memcpy(&handle, value, sizeof handle);
  const std::lock_guard lock{mutex_};
  if (const auto buffer = unused_.extract(handle))
    unused_[kernel] = buffer.mapped();
}

std::uint64_t Reallocations::first_use(const void* handle) {
  const std::lock_guard lock{mutex_};
  const auto first = unused_.extract(handle);
  return first ? first.mapped() : 0;
}

void Reallocations::after(Call<clRetainMemObject>& call) {
  const std::lock_guard lock{mutex_};
  if (const auto held = held_.find(std::get<0>(call.arguments)); held != held_.end())
    ++held->second.references;
}

void Reallocations::released(Record& record, const void* handle) {
  constexpr std::size_t remembered = 64;
  const std::lock_guard lock{mutex_};
  const auto held = held_.find(handle);
  if (held == held_.end() || --held->second.references > 0)
    return;
  record.id = timeline_.new_id();
  freed_.push_front({held->second.block, record.id});
  freed_.resize(std::min(freed_.size(), remembered));
  held_.erase(held);
  unused_.erase(handle);
}

}  // namespace clsweep::preload
