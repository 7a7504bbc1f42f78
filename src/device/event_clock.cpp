#include "device/event_clock.hpp"

#include <algorithm>
#include <numeric>

namespace clsweep {
namespace {

// The best of several, since the first compiles and any may be held up.
Seconds trivial_launch_time(Spinner& device, std::size_t launches) {
  Seconds best = Seconds::max();
  for (int attempt = 0; attempt < 6; ++attempt)
    best = std::min(best, device.spin(0, launches).host / static_cast<double>(launches));
  return best;
}

Seconds event_total(const Batch& batch) {
  return std::reduce(batch.events.begin(), batch.events.end());
}

}  // namespace

// A CPU device shares its cores with the threads that feed it, which leaves longer gaps between launches.
EventClock::EventClock(Spinner& device)
    : must_explain_(device.info().kind == DeviceKind::cpu ? 0.85 : 0.97),
      launch_cost_(trivial_launch_time(device, 1)),
      queued_cost_(trivial_launch_time(device, 4)),
      trusts_events_(timer_works(device)) {}

bool EventClock::timer_works(Spinner& device) const {
  // A timer that mostly fails to tick during a launch would round every time, and leave intervals of no
  // width.
  constexpr std::size_t trivial_launches = 8;
  if (std::ranges::count(device.spin(0, trivial_launches).events, Seconds{0}) * 2 >
      std::ptrdiff_t{trivial_launches})
    return false;
  const Seconds long_enough = std::clamp(launch_cost_ * 100, Seconds{2e-3}, Seconds{20e-3});
  // A busy host can make a good timer disagree, but nothing makes a bad one agree on a long launch.
  std::uint32_t rounds = 16;
  for (int disagreements = 0; disagreements < 10;) {
    const Batch batch = device.spin(rounds, 1);
    const bool can_grow = rounds < 32'768;
    if (can_grow && std::min(batch.host, device.spin(rounds, 1).host) < long_enough)
      rounds *= 2;
    else if (agrees(batch))
      return true;
    else
      ++disagreements;
  }
  return false;
}

// Events may exceed the host's time by 2%, and must explain most of it after the cost of launching.
bool EventClock::agrees(const Batch& batch) const {
  const auto launches = static_cast<double>(batch.events.size());
  const Seconds overhead = 3 * (launch_cost_ + queued_cost_ * launches);
  const Seconds events = event_total(batch);
  // No launch is as short as 10 ns; a timer that says so is stuck.
  return std::ranges::min(batch.events) > Seconds{10e-9} && events <= batch.host * 1.02 &&
         events >= (batch.host - overhead) * must_explain_.value;
}

Seconds EventClock::by_host(const Batch& batch) const {
  // Queueing the later launches overlaps the earlier ones, so only one launch's cost is taken off.
  return std::max(batch.host - launch_cost_, batch.host / 2) / static_cast<double>(batch.events.size());
}

Seconds EventClock::estimate(const Batch& batch) const {
  return trusts_events_ && agrees(batch) ? event_total(batch) / static_cast<double>(batch.events.size())
                                         : by_host(batch);
}

}  // namespace clsweep
