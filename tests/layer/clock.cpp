// Event times that lie. LAYER_CLOCK is one of:
//   short        42 times too short, as on Apple silicon; the apple persona has it too
//   long         20 times too long
//   constant     always 1 ns
//   backwards    ending before they start
//   coarse       they tick once a millisecond, and the device says so
//   unavailable  the query fails

#include "layer.hpp"

namespace layer {
namespace {

constexpr cl_ulong coarse_tick_ns = 1'000'000;

cl_icd_dispatch below;
std::string bend;

cl_int bent_time(cl_event event, cl_profiling_info property, size_t room, void* value, size_t* size) {
  cl_ulong time = 0;
  const cl_int status = below.clGetEventProfilingInfo(event, property, sizeof time, &time, nullptr);
  if (status != CL_SUCCESS || bend == "unavailable")
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  if (bend == "short")
    time /= 42;
  else if (bend == "long")
    time *= 20;
  else if (bend == "constant")
    time = property == CL_PROFILING_COMMAND_END ? 1 : 0;
  else if (bend == "backwards")
    time = ~time;
  else if (bend == "coarse")
    time -= time % coarse_tick_ns;
  return answer(bytes_of(time), room, value, size);
}

cl_int coarse_device(cl_device_id device, cl_device_info property, size_t room, void* value, size_t* size) {
  return property == CL_DEVICE_PROFILING_TIMER_RESOLUTION
             ? answer(bytes_of(std::size_t{coarse_tick_ns}), room, value, size)
             : below.clGetDeviceInfo(device, property, room, value, size);
}

}  // namespace

void install_clock(cl_icd_dispatch& table) {
  below = table;
  bend = setting("LAYER_PERSONA") == "apple" ? "short" : setting("LAYER_CLOCK");
  if (!bend.empty())
    table.clGetEventProfilingInfo = bent_time;
  if (bend == "coarse")
    table.clGetDeviceInfo = coarse_device;
}

}  // namespace layer
