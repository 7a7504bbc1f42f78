#include "studies/offload/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep::offload {

Room room_on(const DeviceInfo& device) {
  // The driver and its compiler need room too, in this process and in that of the real run.
  const Bytes host = os::available_memory();
  return {.host = host - std::min(host / 2, MiB * 500 + host / 10),
          .device = usable_memory(device),
          .buffer = device.max_buffer,
          .shared = device.shares_host_memory};
}

std::optional<std::string> misfit(Workload workload, Shape shape, const Room& room) {
  const std::vector<ArraySpec> arrays = arrays_of(workload, shape);
  const Bytes result = arrays.front().size;  // No array is larger.
  Bytes on_device;
  for (const ArraySpec& array : arrays)
    on_device = on_device + array.size;
  // The host keeps the device's result beside its own.
  const Bytes on_host = on_device + result + (room.shared ? on_device : Bytes{});
  if (on_host > room.host)
    return fmt::format("needs {} of host memory, and {} is usable", describe(on_host), describe(room.host));
  if (on_device > room.device)
    return fmt::format("needs {} of device memory, and {} is usable", describe(on_device),
                       describe(room.device));
  if (result > room.buffer)
    return fmt::format("needs a buffer of {}, and the device's largest is {}", describe(result),
                       describe(room.buffer));
  // The kernels number 16-byte vectors with 32 bits, and some drivers number work-items so.
  constexpr Bytes addressable = GiB * 32;
  if (result > addressable)
    return fmt::format("needs an array of {}, and the limit is {}", describe(result), describe(addressable));
  return std::nullopt;
}

std::optional<Shape> largest_fitting(Workload workload, Shape shape, const Room& room) {
  const auto with_elements = [&](double elements) {
    return scaled(workload, shape, elements / shape.elements().real());
  };
  double fits = 1;
  double too_many = 1e12;
  if (misfit(workload, with_elements(fits), room))
    return std::nullopt;
  while (too_many - fits > 1) {
    const double middle = std::floor((fits + too_many) / 2);
    (misfit(workload, with_elements(middle), room) ? too_many : fits) = middle;
  }
  return with_elements(fits);
}

std::vector<Shape> size_ladder(const Job& job, std::optional<Elements> reach, const Room& room) {
  constexpr double smallest = 500;
  const Elements top = reach.value_or(elements_in(MiB * 128, element_type(job.workload)));
  std::vector<Shape> shapes{job.shape};
  for (int step = 1; std::ldexp(job.shape.elements().real(), -2 * step) >= smallest; ++step)
    shapes.insert(shapes.begin(), scaled(job.workload, job.shape, std::ldexp(1.0, -2 * step)));
  // The last step may be short, but not so short that noise could hide it.
  while (shapes.back().elements().real() * 1.5 <= top.real()) {
    const Shape next = scaled(job.workload, shapes.back(), std::min(4.0, top / shapes.back().elements()));
    if (next.elements() <= shapes.back().elements() || misfit(job.workload, next, room))
      break;
    shapes.push_back(next);
  }
  return shapes;
}

std::vector<Bytes> transfer_ladder(Workload workload, Shape largest) {
  const Bytes top = std::min(arrays_of(workload, largest).front().size, MiB * 256);
  std::vector<Bytes> sizes{KiB * 4};
  while (sizes.back() * 4 <= top)
    sizes.push_back(sizes.back() * 4);
  return sizes;
}

}  // namespace clsweep::offload
