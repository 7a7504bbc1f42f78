#include "studies/offload/job.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep::offload {

std::uint64_t pitch_of(Workload workload, Dims dims) {
  const std::uint64_t lanes = elements_in(vector_size, element_type(workload)).value;
  return divide_up(dims.columns, lanes) * lanes;
}

std::vector<ArraySpec> arrays_of(Workload workload, Dims dims) {
  const Bytes element = size_of(element_type(workload));
  const Bytes row = element * pitch_of(workload, dims);
  const Bytes whole = row * dims.rows;
  switch (workload) {
    case Workload::add: return {{Intent::out, whole}, {Intent::in, whole}, {Intent::in, whole}};
    case Workload::expsin: return {{Intent::out, whole}, {Intent::in, whole}};
    case Workload::rank1:
      return {{Intent::inout, whole}, {Intent::in, element * dims.rows}, {Intent::in, row}};
    case Workload::jacobi: return {{Intent::inout, whole}, {Intent::scratch, whole}};
  }
  return {};
}

Dims scaled(Workload workload, Dims dims, double factor) {
  const auto side = [&](double length) {
    return std::max(shortest_side(workload), static_cast<std::uint64_t>(std::llround(length)));
  };
  const double elements = dims.elements().real() * factor;
  if (!is_matrix(workload))
    return {1, side(elements)};
  // Once the short side can shrink no further, the long one takes all of the change.
  const std::uint64_t shorter =
      side(static_cast<double>(std::min(dims.rows, dims.columns)) * std::sqrt(factor));
  const std::uint64_t longer =
      dims.rows == dims.columns ? shorter : side(elements / static_cast<double>(shorter));
  return dims.rows < dims.columns ? Dims{shorter, longer} : Dims{longer, shorter};
}

std::string size_text(Workload workload, Dims dims) {
  return fmt::format("{}{} {}{}", is_matrix(workload) ? with_commas(dims.rows) + " x " : "",
                     with_commas(dims.columns), name(element_type(workload)),
                     dims.elements().value == 1 ? "" : "s");
}

std::string calls_text(Repeats repeats) {
  return with_commas(repeats.value) + (repeats.value == 1 ? " call" : " calls");
}

std::string job_text(const Job& job) {
  return fmt::format("{} of {}, {}", name(job.workload), size_text(job.workload, job.dims),
                     calls_text(job.repeats));
}

Room room_on(const DeviceInfo& device) {
  // The driver and its compiler need room too, in this process and in that of the real run.
  const Bytes host = os::available_memory();
  return {.host = host - std::min(host / 2, MiB * 500 + host / 10),
          .device = usable_memory(device),
          .buffer = device.max_buffer,
          .shared = device.shares_host_memory};
}

std::optional<std::string> misfit(Workload workload, Dims dims, const Room& room) {
  const std::vector<ArraySpec> arrays = arrays_of(workload, dims);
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

std::optional<Dims> largest_fitting(Workload workload, Dims dims, const Room& room) {
  const auto with_elements = [&](double elements) {
    return scaled(workload, dims, elements / dims.elements().real());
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

std::vector<Dims> size_ladder(const Job& job, std::optional<Elements> reach, const Room& room) {
  constexpr double smallest = 500;
  const Elements top = reach.value_or(elements_in(MiB * 128, element_type(job.workload)));
  std::vector<Dims> sizes{job.dims};
  for (int step = 1; std::ldexp(job.dims.elements().real(), -2 * step) >= smallest; ++step)
    sizes.insert(sizes.begin(), scaled(job.workload, job.dims, std::ldexp(1.0, -2 * step)));
  // The last step may be short, but not so short that noise could hide it.
  while (sizes.back().elements().real() * 1.5 <= top.real()) {
    const Dims next = scaled(job.workload, sizes.back(), std::min(4.0, top / sizes.back().elements()));
    if (next.elements() <= sizes.back().elements() || misfit(job.workload, next, room))
      break;
    sizes.push_back(next);
  }
  return sizes;
}

std::vector<Bytes> transfer_ladder(Workload workload, Dims largest) {
  const Bytes top = std::min(arrays_of(workload, largest).front().size, MiB * 256);
  std::vector<Bytes> sizes{KiB * 4};
  while (sizes.back() * 4 <= top)
    sizes.push_back(sizes.back() * 4);
  return sizes;
}

}  // namespace clsweep::offload
