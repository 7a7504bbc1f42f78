// The OpenCL functions that this library stands in for. Each returns what the loader's returned.

#include <algorithm>
#include <utility>

#include "intercept/recorder.hpp"

namespace clsweep::preload {
namespace {

bool succeeded(cl_int status) {
  return status == CL_SUCCESS;
}

bool succeeded(const void* object) {
  return object != nullptr;
}

// Tells the recorder of a call that succeeded. If that fails, the kernel is listed but cannot be saved.
template <class Result, class Tell>
Result told(Result result, const Tell& tell) {
  try {
    if (Recorder* recorder = Recorder::get(); recorder != nullptr && succeeded(result))
      tell(*recorder, result);
  } catch (const std::exception&) {
    return result;
  }
  return result;
}

cl_mem new_buffer(cl_mem buffer) {
  return told(buffer, [](Recorder& recorder, cl_mem made) { recorder.buffer_made(made); });
}

// A process may end without running its exit handlers, so times are taken wherever it has waited.
template <class Result>
Result after_waiting(Result result, cl_bool blocking = CL_TRUE) {
  return blocking == CL_FALSE
             ? result
             : told(result, [](Recorder& recorder, Result) { recorder.collect_after_wait(); });
}

cl_command_queue new_queue(cl_command_queue queue, cl_command_queue_properties asked) {
  return told(queue, [&](Recorder& recorder, cl_command_queue made) {
    recorder.queue_made(made, (asked & CL_QUEUE_PROFILING_ENABLE) == 0);
  });
}

cl_command_queue_properties profiling() {
  return Recorder::get() != nullptr ? CL_QUEUE_PROFILING_ENABLE : 0;
}

cl_int launch(const Call& call, cl_event* event, const std::function<cl_int(cl_event*)>& enqueue) {
  Recorder* recorder = Recorder::get();
  return recorder != nullptr ? recorder->launch(call, event, enqueue) : enqueue(event);
}

std::span<const cl_event> wait_list(cl_uint count, const cl_event* events) {
  return {events, events != nullptr ? count : 0};
}

}  // namespace
}  // namespace clsweep::preload

using namespace clsweep::preload;

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties asked, cl_int* status) {
  return new_queue(REAL(clCreateCommandQueue)(context, device, asked | profiling(), status), asked);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* pairs, cl_int* status) {
  std::vector<cl_queue_properties> list{CL_QUEUE_PROPERTIES, 0};
  for (; pairs != nullptr && pairs[0] != 0; pairs += 2) {
    if (pairs[0] == CL_QUEUE_PROPERTIES)
      list[1] = pairs[1];
    else
      list.insert(list.end(), pairs, pairs + 2);
  }
  const cl_command_queue_properties asked = list[1];
  list[1] |= profiling();
  list.push_back(0);
  return new_queue(REAL(clCreateCommandQueueWithProperties)(context, device, list.data(), status), asked);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info what, size_t size, void* value,
                             size_t* size_needed) {
  return told(REAL(clGetCommandQueueInfo)(queue, what, size, value, size_needed),
              [&](Recorder& recorder, cl_int) {
                if (what == CL_QUEUE_PROPERTIES && value != nullptr && recorder.added_profiling(queue))
                  *static_cast<cl_command_queue_properties*>(value) &= ~profiling();
              });
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  return new_buffer(REAL(clCreateBuffer)(context, flags, size, host, status));
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  return new_buffer(REAL(clCreateBufferWithProperties)(context, properties, flags, size, host, status));
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* status) {
  return new_buffer(REAL(clCreateSubBuffer)(parent, flags, type, region, status));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
  return told(REAL(clBuildProgram)(program, count, devices, options, notify, data),
              [&](Recorder& recorder, cl_int) { recorder.program_built(program); });
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return told(REAL(clCreateKernel)(program, name, status),
              [](Recorder& recorder, cl_kernel made) { recorder.kernel_made(made); });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint own_count = 0;
  count = count != nullptr ? count : &own_count;
  return told(REAL(clCreateKernelsInProgram)(program, room, kernels, count), [&](Recorder& recorder, cl_int) {
    for (cl_kernel made : std::span{kernels, kernels != nullptr ? std::min(room, *count) : 0})
      recorder.kernel_made(made);
  });
}

cl_kernel clCloneKernel(cl_kernel original, cl_int* status) {
  return told(REAL(clCloneKernel)(original, status),
              [&](Recorder& recorder, cl_kernel made) { recorder.kernel_made(made, original); });
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return told(REAL(clSetKernelArg)(kernel, index, size, value),
              [&](Recorder& recorder, cl_int) { recorder.argument_set(kernel, index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  return told(REAL(clSetKernelArgSVMPointer)(kernel, index, pointer),
              [&](Recorder& recorder, cl_int) { recorder.pointer_set(kernel, index); });
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info what, size_t size, const void* value) {
  return told(REAL(clSetKernelExecInfo)(kernel, what, size, value),
              [&](Recorder& recorder, cl_int) { recorder.pointer_set(kernel, std::nullopt); });
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return told(REAL(clCreateUserEvent)(context, status),
              [](Recorder& recorder, cl_event) { ++recorder.open_user_events; });
}

cl_int clSetUserEventStatus(cl_event event, cl_int state) {
  return told(REAL(clSetUserEventStatus)(event, state),
              [](Recorder& recorder, cl_int) { --recorder.open_user_events; });
}

cl_int clSetEventCallback(cl_event event, cl_int state, void (*notify)(cl_event, cl_int, void*), void* data) {
  if (notify == nullptr)
    return REAL(clSetEventCallback)(event, state, notify, data);
  using Callback = std::pair<decltype(notify), void*>;
  const auto relay = [](cl_event of, cl_int reached, void* stored) {
    const std::unique_ptr<Callback> callback{static_cast<Callback*>(stored)};
    const bool outer = std::exchange(in_callback, true);
    callback->first(of, reached, callback->second);
    in_callback = outer;
  };
  auto* callback = new Callback{notify, data};
  const cl_int status = REAL(clSetEventCallback)(event, state, relay, callback);
  if (status != CL_SUCCESS)
    delete callback;
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local, cl_uint waits,
                              const cl_event* events, cl_event* event) {
  Call call{queue, kernel, {}, false, wait_list(waits, events)};
  for (std::size_t i = 0; i < dimensions && dimensions <= 3 && global != nullptr; ++i) {
    call.range.global.at(i) = global[i];
    call.range.local.at(i) = local != nullptr ? local[i] : 0;
    call.has_offset = call.has_offset || (offset != nullptr && offset[i] != 0);
  }
  return launch(call, event, [&](cl_event* place) {
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, events,
                                        place);
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* events,
                     cl_event* event) {
  return launch({queue, kernel, {{1}, {1}}, false, wait_list(waits, events)}, event,
                [&](cl_event* place) { return REAL(clEnqueueTask)(queue, kernel, waits, events, place); });
}

cl_int clFinish(cl_command_queue queue) {
  return after_waiting(REAL(clFinish)(queue));
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return after_waiting(REAL(clWaitForEvents)(count, events));
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint waits, const cl_event* events, cl_event* event) {
  return after_waiting(
      REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size, host, waits, events, event), blocking);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint waits, const cl_event* events, cl_event* event,
                         cl_int* status) {
  return after_waiting(
      REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size, waits, events, event, status),
      blocking);
}
