// Fails one call of the API. A sweep repeats its calls for as long as its timings say, so calls are told
// apart by the function and the call stack. Each is logged once, as "call FUNCTION ID".
//   LAYER_CALL  "list" only logs; an ID fails that call, the first time that it is made

#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <set>
#include <tuple>
#include <type_traits>

#include "layer.hpp"

namespace layer {
namespace {

cl_icd_dispatch below;
std::set<std::string> calls_seen;

// Offsets, unlike addresses, are the same in every run.
std::string call_stack() {
  std::array<void*, 64> frames{};
  const auto depth = static_cast<std::size_t>(backtrace(frames.data(), frames.size()));
  std::string stack;
  for (std::size_t i = 0; i < depth; ++i)
    if (Dl_info object; dladdr(frames[i], &object) != 0)
      stack += bytes_of(static_cast<char*>(frames[i]) - static_cast<char*>(object.dli_fbase));
  return stack;
}

bool must_fail(const std::string& function) {
  const std::string id = std::to_string(std::hash<std::string>{}(function + call_stack()));
  if (!calls_seen.insert(id).second)
    return false;
  record("call " + function + " " + id);
  if (id != setting("LAYER_CALL"))
    return false;
  record("fault " + function);
  return true;
}

template <auto Function>
const char* function_name = nullptr;

template <auto Function, class Result, class... Parameters>
Result perhaps_failing(Parameters... parameters) {
  if (!must_fail(function_name<Function>))
    return (below.*Function)(parameters...);
  if constexpr (std::is_pointer_v<Result>)
    return refuse(CL_OUT_OF_RESOURCES, std::get<sizeof...(Parameters) - 1>(std::tuple{parameters...}));
  else
    return CL_OUT_OF_RESOURCES;
}

}  // namespace

#define MAY_FAIL(function)                                \
  function_name<& cl_icd_dispatch::function> = #function; \
  table.function = perhaps_failing<&cl_icd_dispatch::function>

// Retaining and releasing are left out: on a valid object they only count.
void install_failing_call(cl_icd_dispatch& table) {
  if (setting("LAYER_CALL").empty())
    return;
  below = table;
  MAY_FAIL(clGetPlatformIDs);
  MAY_FAIL(clGetPlatformInfo);
  MAY_FAIL(clGetDeviceIDs);
  MAY_FAIL(clGetDeviceInfo);
  MAY_FAIL(clCreateContext);
  MAY_FAIL(clGetContextInfo);
  MAY_FAIL(clCreateCommandQueue);
  MAY_FAIL(clCreateBuffer);
  MAY_FAIL(clCreateProgramWithSource);
  MAY_FAIL(clBuildProgram);
  MAY_FAIL(clGetProgramInfo);
  MAY_FAIL(clGetProgramBuildInfo);
  MAY_FAIL(clCreateKernel);
  MAY_FAIL(clGetKernelInfo);
  MAY_FAIL(clGetKernelWorkGroupInfo);
  MAY_FAIL(clSetKernelArg);
  MAY_FAIL(clEnqueueNDRangeKernel);
  MAY_FAIL(clEnqueueReadBuffer);
  MAY_FAIL(clEnqueueWriteBuffer);
  MAY_FAIL(clEnqueueCopyBuffer);
  MAY_FAIL(clEnqueueFillBuffer);
  MAY_FAIL(clEnqueueMapBuffer);
  MAY_FAIL(clEnqueueUnmapMemObject);
  MAY_FAIL(clFlush);
  MAY_FAIL(clFinish);
  MAY_FAIL(clWaitForEvents);
  MAY_FAIL(clGetEventInfo);
  MAY_FAIL(clGetEventProfilingInfo);
}

}  // namespace layer
