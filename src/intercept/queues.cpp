#include "intercept/queues.hpp"

#include <algorithm>

namespace clsweep::preload {

Queues::Request Queues::before(Call<clCreateCommandQueue>& call) {
  cl_command_queue_properties& properties = std::get<2>(call.arguments);
  const bool has_profiling = (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  properties |= CL_QUEUE_PROFILING_ENABLE;
  return {{}, {}, has_profiling};
}

Queues::Request Queues::with_profiling(const cl_queue_properties* pairs) {
  Request request;
  bool has_bits = false;
  for (const cl_queue_properties* pair = pairs; pair != nullptr && pair[0] != 0; pair += 2) {
    request.asked.insert(request.asked.end(), pair, pair + 2);
    request.given.insert(request.given.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      has_bits = true;
      request.has_profiling = (pair[1] & CL_QUEUE_PROFILING_ENABLE) != 0;
      request.given.back() |= CL_QUEUE_PROFILING_ENABLE;
    }
  }
  if (!has_bits)
    request.given.insert(request.given.end(), {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE});
  request.given.push_back(0);
  if (pairs != nullptr)
    request.asked.push_back(0);
  return request;
}

void Queues::made(cl_command_queue queue, Request request) {
  const std::lock_guard lock{mutex_};
  if (request.has_profiling)
    profiled_for_us_.erase(queue);
  else
    profiled_for_us_[queue] = std::move(request.asked);
}

std::optional<Queues::Properties> Queues::as_asked(cl_command_queue queue) {
  const std::lock_guard lock{mutex_};
  const auto found = profiled_for_us_.find(queue);
  return found != profiled_for_us_.end() ? std::optional{found->second} : std::nullopt;
}

void Queues::before(Call<clGetCommandQueueInfo>& call) {
  const auto& [queue, what, room, value, size] = call.arguments;
  const auto asked = what == CL_QUEUE_PROPERTIES_ARRAY ? as_asked(queue) : std::nullopt;
  // A driver before OpenCL 3.0 must go on refusing the question.
  if (std::size_t theirs = 0;
      !asked || REAL(clGetCommandQueueInfo)(queue, what, 0, nullptr, &theirs) != CL_SUCCESS)
    return;
  const std::size_t needed = asked->size() * sizeof(cl_queue_properties);
  if (value != nullptr && room < needed)
    return call.answer(CL_INVALID_VALUE);
  if (value != nullptr)
    std::ranges::copy(*asked, static_cast<cl_queue_properties*>(value));
  if (size != nullptr)
    *size = needed;
  call.answer(CL_SUCCESS);
}

void Queues::after(Call<clGetCommandQueueInfo>& call) {
  const auto& [queue, what, room, value, size] = call.arguments;
  if (call.succeeded && what == CL_QUEUE_PROPERTIES && value != nullptr && as_asked(queue))
    *static_cast<cl_command_queue_properties*>(value) &=
        ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
}

void Queues::before(Call<clGetEventProfilingInfo>& call) {
  if (as_asked(
          info<cl_command_queue>(REAL(clGetEventInfo), CL_EVENT_COMMAND_QUEUE, std::get<0>(call.arguments))))
    call.answer(CL_PROFILING_INFO_NOT_AVAILABLE);
}

}  // namespace clsweep::preload
