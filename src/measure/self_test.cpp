#include "measure/self_test.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "device/event_clock.hpp"
#include "kernel/exec/device.hpp"
#include "kernel/spec/variants.hpp"

namespace clsweep {
namespace {

// An odd group count on a prime number of elements, so that no loop ends evenly. The device's largest group
// is there because that is the limit which drivers misstate.
std::vector<Point> self_test_points(const DeviceInfo& device) {
  const auto point = [&](const char* kernel, ElementType type, Width width, Unroll unroll, GroupSize size) {
    return Point{{kernel, type, width, unroll, natural_layout(device)},
                 size_of(type) * 100'003,
                 Workgroups{7},
                 std::min(size, device.max_group_size)};
  };
  const Width wide = wide_width(ElementType::float32, device);
  return {point("add", ElementType::float32, wide, Unroll{2}, GroupSize{1024}),
          point("sum", ElementType::float32, wide, Unroll{4}, GroupSize{96}),
          point("add", ElementType::float64, Width{1}, Unroll{1}, GroupSize{64})};
}

TestStep test_timer(Device& device) {
  const EventClock clock{device};
  return {"timer", Status::ok,
          fmt::format("{}; a launch and its wait take {}",
                      clock.trusts_events() ? "event times agree with the host's clock"
                                            : "event times are off, so the host's clock will be used",
                      describe(clock.launch_cost()))};
}

TestStep test_point(Device& device, const Point& point) {
  const auto step = [&](Status status, std::string_view reason) {
    return TestStep{"results", status,
                    fmt::format("{}, {} groups of {}{}{}", describe(point.variant), point.groups.value,
                                point.group_size.value, reason.empty() ? "" : ": ", reason)};
  };
  if (const auto reason = why_impossible(built_in_kernel(point.variant.kernel), point, device.info()))
    return step(Status::skipped, *reason);
  const Kernel kernel = built_in_kernel(point.variant.kernel);
  try {
    device.select(kernel, point);
    const Check check =
        device.check({Elements{0}, elements_in(point.array, point.variant.type)}, Scrutiny::usual);
    return step(check.problem ? Status::wrong : Status::ok, check.problem.value_or(""));
  } catch (const Refusal& refusal) {
    device.spin(0, 1);  // Throws if what looked like a refusal was the loss of the device.
    return step(Status::skipped, refusal.what());
  } catch (const Mismatch& mismatch) {
    return step(Status::wrong, mismatch.what());
  } catch (const Fault& fault) {
    return step(Status::failed, fault.what());
  }
}

}  // namespace

void self_test(const DeviceInfo& info, Task& task, const std::function<void(const TestStep&)>& report) {
  std::string step = "build";
  try {
    const Stopwatch clock;
    const auto device = open_device(info);
    const auto points = self_test_points(device->info());
    device->compile(built_in_kernel(points.front().variant.kernel), points.front().variant);
    report({step, Status::ok, "opened the device and built kernels in " + describe(clock.elapsed())});
    step = "timer";
    task.watchdog().expect();
    report(test_timer(*device));
    step = "results";
    for (const Point& point : points) {
      task.begin(describe(point));
      task.watchdog().expect();
      report(test_point(*device, point));
    }
  } catch (const DeviceError& error) {
    report({step, Status::failed, error.what()});
  }
}

}  // namespace clsweep
