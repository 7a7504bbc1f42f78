#pragma once
// What each kernel object's arguments are set to.

#include <variant>
#include <vector>

#include "intercept/kernels.hpp"

namespace clsweep::preload {

struct Unset {};  // Or set by an extension's function that we do not know.

struct Value {
  std::string bytes;
};

struct LocalMemory {
  std::size_t size;
};

// A buffer or an image.
struct Memory {
  cl_mem handle;
  std::size_t size;
};

struct Sampler {
  bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

struct SharedPointer {};

using Argument = std::variant<Unset, Value, LocalMemory, Memory, Sampler, SharedPointer>;

class Arguments {
 public:
  std::vector<Argument> of(cl_kernel kernel);
  bool uses_shared_memory(cl_kernel kernel);
  // False if the program has released a buffer or an image among them.
  bool all_exist(const std::vector<Argument>& arguments);

  template <class Event>
  requires std::is_same_v<typename Event::Result, cl_mem>
  void after(Event& call) {
    if (call.succeeded)
      memory_made(call.result);
  }

  template <CallOf<clCreateSampler, clCreateSamplerWithProperties> Event>
  void after(Event& call) {
    if (call.succeeded)
      sampler_made(call.result);
  }

  template <MakesKernels Event>
  void after(Event& call) {
    for (cl_kernel kernel : kernels_made(call))
      if constexpr (CallOf<Event, clCloneKernel>)
        kernel_made(kernel, std::get<0>(call.arguments));
      else
        kernel_made(kernel, nullptr);
  }

  template <CallOf<clSetKernelArgSVMPointer, clSetKernelArgMemPointerINTEL> Event>
  void after(Event& call) {
    const auto& [kernel, index, pointer] = call.arguments;
    if (call.succeeded)
      set(kernel, index,
          pointer != nullptr ? Argument{SharedPointer{}} : Value{std::string(sizeof pointer, '\0')});
  }

  void after(Call<clSetKernelArg>& call);
  void after(Call<clSetKernelExecInfo>& call);

 private:
  struct KernelObject {
    std::vector<Argument> arguments;
    bool follows_pointers = false;
  };

  struct MemoryObject {
    std::size_t size = 0;
    int generations =
        0;  // NVIDIA's driver reuses a handle before it reports the end of the last object there.
  };

  void memory_made(cl_mem memory);
  void sampler_made(cl_sampler sampler);
  void kernel_made(cl_kernel kernel, cl_kernel original);
  void set(cl_kernel kernel, cl_uint index, Argument argument);

  // Drivers' threads take it, so no OpenCL call is made under it.
  std::mutex mutex_;
  std::unordered_map<cl_kernel, KernelObject> kernels_;
  std::unordered_map<void*, MemoryObject> memory_;
  std::unordered_map<void*, Sampler> samplers_;
};

}  // namespace clsweep::preload
