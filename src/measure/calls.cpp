#include "measure/calls.hpp"

#include "base/os/os.hpp"
#include "device/vendor.hpp"
#include "measure/array_size.hpp"

namespace clsweep {
namespace {

constexpr std::uint64_t call_alignment = 1024;  // Elements: whole vectors and cache lines.
constexpr std::uint64_t most_rings = 4;         // A built-in kernel has up to three arrays.

}  // namespace

// The wait that ends a run of calls is at most a hundredth of it.
CallTimer::CallTimer(Device& device, Watchdog& watchdog, Method method, Seconds launch_cost)
    : device_(device),
      watchdog_(watchdog),
      method_(method),
      sample_time_(std::clamp(launch_cost * 100, Seconds{2e-3}, Seconds{20e-3})) {
  if (const DeviceInfo& info = device.info(); !is_simulator(info))
    ring_ = shrink_to_fit(preferred_size(info, info.kind == DeviceKind::cpu ? Purpose::sweep : Purpose::tune),
                          most_rings, info, usable_memory(info));
}

Point CallTimer::on_ring(Point point) const {
  point.array = std::max(point.array, ring_);
  return point;
}

Window CallTimer::next(const Point& point) {
  const Elements count = elements_in(point.array, point.variant.type);
  if (front_ + count > elements_in(on_ring(point).array, point.variant.type))
    front_ = Elements{0};
  return {std::exchange(front_, front_ + Elements{divide_up(count.value, call_alignment) * call_alignment}),
          count};
}

Seconds CallTimer::time_of_one(const Point& point, std::size_t calls, Seconds expected) {
  os::throw_if_interrupted();
  watchdog_.expect(expected * static_cast<double>(calls));
  std::vector<Window> windows(calls);
  for (Window& window : windows)
    window = next(point);
  return device_.call(windows, method_) / static_cast<double>(calls);
}

Seconds CallTimer::pilot(const Point& point) {
  // Few groups take minutes over long arrays, so a part goes first. Drivers compile at the first launch.
  Point part = point;
  part.array =
      std::min(point.array, std::max(MiB, size_of(point.variant.type) * elements_per_round(point).value * 4));
  time_of_one(part, 1);
  Seconds time = time_of_one(part, 1);
  while (part.array < point.array) {
    const Bytes longer = std::min(point.array, part.array * 16);
    // A busy host can hold up one call, but seldom three.
    const auto is_too_long = [&] {
      return time > sample_time_ && time * (point.array / part.array) > longest_call;
    };
    for (int again = 0; again < 3 && is_too_long(); ++again)
      time = std::min(time, time_of_one(part, 1));
    if (is_too_long() && device_.info().kind != DeviceKind::cpu)
      throw CallTooLong{};
    time *= longer / part.array;
    part.array = longer;
    time = time_of_one(part, 1, time);
  }
  // A lone call pays for a wait that calls in a row share.
  return time > sample_time_ / 4 ? time : time_of_one(point, calls_a_sample(time * 4));
}

std::size_t CallTimer::calls_a_sample(Seconds call) const {
  return static_cast<std::size_t>(std::clamp(std::ceil(sample_time_ / call), 1.0, 4096.0));
}

std::vector<double> CallTimer::sample(const Point& point, Seconds call, StoppingRule rule) {
  const std::size_t calls = calls_a_sample(call);
  rule.time_allowed /= static_cast<double>(calls);
  return rule.take([&] { return time_of_one(point, calls, call); });
}

}  // namespace clsweep
