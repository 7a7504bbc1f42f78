#pragma once
// Small helpers over the OpenCL bindings.

#include "opencl/context.hpp"

namespace clsweep::opencl {

// Runs `work`, turning an OpenCL error into the Fault that the rest of the program knows.
template <class Work>
auto with_faults(const Work& work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    throw measure::Fault(describe_error(error));
  }
}

// From the start of one command to the end of another. Negative where the driver says so, or will not say.
inline Seconds event_time(const cl::Event& first, const cl::Event& last) {
  try {
    const cl_ulong ticks = last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                           first.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    return Seconds{static_cast<double>(static_cast<cl_long>(ticks)) * 1e-9};
  } catch (const cl::Error&) {
    return Seconds{-1};
  }
}

}  // namespace clsweep::opencl
