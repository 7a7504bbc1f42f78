#include "sweep/sampler.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/os.hpp"
#include "base/statistics.hpp"
#include "sweep/grid.hpp"

namespace clsweep {
namespace {

// Display watchdogs fire from 640 ms; this keeps well clear of them.
constexpr Seconds longest_launch{0.1};
// A work-item's start and end weigh on it as they would over the whole array once it loops this often.
constexpr double steady_rounds = 64;
constexpr Share noisy_error{0.05};
constexpr int attempts_at_a_pace = 3;
// A busy host can hold up a checked launch, but not every one.
constexpr int attempts_before_wrong = 10;

stats::StoppingRule stopping_rule(const Settings& settings, Effort effort, Seconds window_time) {
  if (settings.samples)
    return {.least = *settings.samples, .most = *settings.samples};
  if (effort == Effort::thorough)
    return {.least = 15, .most = 100, .wanted_error = 0.001, .time_allowed = window_time.count() * 50};
  return {.least = 5, .most = 50, .wanted_error = 0.005, .time_allowed = window_time.count() * 7};
}

// How many launches to queue at once without making a signal wait long.
std::size_t batch_limit(Seconds launch_time) {
  return static_cast<std::size_t>(std::clamp(Seconds{0.25} / launch_time, 1.0, 64.0));
}

std::string as_note(std::string_view message) {
  return printable(message.substr(0, message.find('\n')));
}

}  // namespace

Method method_for(const Kernel& kernel, const Settings& settings) {
  return kernel.has(Role::first) ? settings.method : Method::full;
}

Sampler::Sampler(Device& device, Settings settings, Watchdog& watchdog, SamplerListener listener)
    : device_(device),
      settings_(settings),
      watchdog_(watchdog),
      listener_(std::move(listener)),
      clock_(device),
      // An idle GPU takes a moment to raise its clocks.
      warm_up_left_(device.info().kind == DeviceKind::cpu ? 0 : 0.05) {}

Measurement Sampler::measure(const Kernel& kernel, const Point& point, Effort effort) {
  os::throw_if_interrupted();
  Measurement result{.point = point, .method = method_for(kernel, settings_)};
  const auto without_figure = [&](Status status, std::string_view reason) {
    return Measurement{.point = point, .method = result.method, .status = status, .note = as_note(reason)};
  };
  if (const auto reason = why_impossible(point, info()))
    return without_figure(Status::skipped, *reason);
  try {
    listener_.begin(point);
    watchdog_.expect();
    result.flags.set(Flag::cached, cache_.is_cached(device_, clock_, kernel, point));
    device_.select(kernel, point);
    measure_selected(kernel, effort, result);
    return result.status == Status::ok ? result : without_figure(result.status, result.note);
  } catch (const Refusal& refusal) {
    require_response(point, refusal);
    return without_figure(Status::skipped, refusal.what());
  } catch (const Mismatch& mismatch) {
    return without_figure(Status::wrong, mismatch.what());
  } catch (const Fault& fault) {
    require_response(point, fault);
    warn_once(fault.what());
    return without_figure(Status::failed, fault.what());
  }
}

Sampler::Doubt Sampler::doubt_about(const Timing& timing, const Check& check, bool windowed) const {
  // The check vouches for the timed launches only if they did the same work.
  if (clock_.estimate(check.launch) > (timing.median + clock_.launch_cost()) * 10 + Seconds{500e-6})
    return Doubt::timed_launches_too_quick;
  // The pilot was held up.
  return windowed && timing.median < window_time() / 4 ? Doubt::window_too_short : Doubt::none;
}

void Sampler::measure_selected(const Kernel& kernel, Effort effort, Measurement& result) {
  const Point& point = result.point;
  const Elements array = elements_in(point.array, point.variant.type);
  for (int attempt = 1;; ++attempt) {
    const Pace pace = choose_pace(kernel, point);
    while (warm_up_left_ > Seconds{0})
      warm_up_left_ -= run(point, pace, 1).host;
    const Timing timing = sample(kernel, point, pace, effort);
    result.flags.set(Flag::throttled, device_.throttled());

    // The check takes a window of its own, so the next timed launch finds nothing that it warmed.
    watchdog_.expect(pace.time * 5);
    const Check check = device_.check(windows_.next(pace.count, array));
    const Doubt doubt = check.problem ? Doubt::none : doubt_about(timing, check, pace.count < array);
    if (doubt == Doubt::window_too_short && attempt < attempts_at_a_pace)
      continue;
    if (doubt == Doubt::timed_launches_too_quick && attempt < attempts_before_wrong)
      continue;
    if (check.problem || doubt == Doubt::timed_launches_too_quick) {
      result.status = Status::wrong;
      result.note =
          check.problem.value_or("the timed launches were over ten times shorter than the checked one");
      return;
    }
    const auto pin = info().pin_bandwidth;
    result.flags.set(Flag::above_pin, pin && timing.bandwidth > *pin);
    result.flags.set(Flag::noisy, timing.interval && (timing.interval->high - timing.interval->low) / 2 >
                                                         timing.bandwidth * noisy_error.value);
    result.flags.set(Flag::unchecked, !kernel.is_checked());
    result.timing = timing;
    return;
  }
}

Seconds Sampler::window_time() const {
  const Seconds least{info().kind == DeviceKind::cpu ? 4e-3 : 2e-3};  // A CPU's threads are slow to wake.
  return std::clamp(clock_.launch_cost() * 50, least, Seconds{20e-3});
}

// Grows a window, always of whole rounds so that no group idles, until its time can be extrapolated.
Sampler::Pace Sampler::pilot(const Point& point) {
  const Elements array = elements_in(point.array, point.variant.type);
  const Elements round = elements_per_round(point);
  const auto window_of = [&](double rounds) {
    return round.real() * rounds > array.real() / 2 ? array : round * static_cast<std::uint64_t>(rounds);
  };
  run(point, {window_of(1), {}}, 1);  // Drivers compile and allocate at the first launch.
  for (double rounds = 1;;) {
    const Elements count = window_of(rounds);
    const Seconds time = clock_.estimate(run(point, {count, {}}, 1));
    if (count == array)
      return {array, time};
    const Seconds round_time = time / rounds;
    const double wanted = std::ceil(
        std::max(window_time() / round_time, std::min(steady_rounds, longest_launch / 4 / round_time)));
    if (time > window_time() / 8)
      return {window_of(wanted), round_time * (window_of(wanted) / round)};
    rounds = std::min(wanted, std::ceil(rounds * std::min(32.0, window_time() / 4 / time)));
  }
}

Sampler::Pace Sampler::choose_pace(const Kernel& kernel, const Point& point) {
  const Elements array = elements_in(point.array, point.variant.type);
  if (!kernel.has(Role::first))
    return {array, run(point, {array, {}}, 1).host};
  const Pace pace = pilot(point);
  if (settings_.method == Method::window) {
    if (pace.count < array && info().kind == DeviceKind::cpu && point.variant.layout == Layout::strided)
      warn_once(
          "on a CPU the strided layout's bandwidth depends on the window's size; compare with --full-array");
    if (pace.count < array && MovingWindow::is_long(pace.count, array))
      run(point, pace, 1);
    return pace;
  }
  const Seconds time = pace.time * (array / pace.count);
  if (time > longest_launch)
    warn_once("with --full-array some launches take over 100 ms, which can trip a display's watchdog");
  return {array, time};
}

Batch Sampler::run(const Point& point, Pace pace, std::size_t launches) {
  os::throw_if_interrupted();
  watchdog_.expect(pace.time * static_cast<double>(launches));
  return device_.launch(windows_.next(pace.count, elements_in(point.array, point.variant.type), launches));
}

// Empty if the events cannot be believed. A batch in which the host was held up is taken again, a launch at a
// time.
std::vector<double> Sampler::sample_by_events(const Point& point, Pace pace,
                                              const stats::StoppingRule& rule) {
  std::vector<double> sample;
  for (int disagreements = 0; const std::size_t wanted = rule.more_wanted(sample);) {
    const Batch batch = run(point, pace, disagreements > 0 ? 1 : std::min(wanted, batch_limit(pace.time)));
    if (clock_.agrees(batch)) {
      disagreements = 0;
      for (const Seconds event : batch.events)
        sample.push_back(event.count());
    } else if (++disagreements == 8) {
      clock_ = EventClock{device_};
      return {};
    }
  }
  return sample;
}

std::vector<double> Sampler::sample_by_host(const Point& point, Pace pace, const stats::StoppingRule& rule) {
  warn_once("the driver's event times disagree with the host's clock; rows with timer=host use the host's");
  // Short launches are batched, so that the cost of launching is a small part of each sample.
  const auto launches = std::clamp<std::size_t>(static_cast<std::size_t>(window_time() / pace.time), 1, 16);
  std::vector<double> sample;
  while (rule.more_wanted(sample) > 0)
    sample.push_back(clock_.by_host(run(point, pace, launches)).count());
  return sample;
}

Timing Sampler::sample(const Kernel& kernel, const Point& point, Pace pace, Effort effort) {
  const stats::StoppingRule rule = stopping_rule(settings_, effort, window_time());
  Timing timing{.bytes_per_launch = kernel.traffic(pace.count, point.variant.type)};
  std::vector<double> seconds;
  if (clock_.trusts_events())
    seconds = sample_by_events(point, pace, rule);
  if (seconds.empty()) {
    timing.timer = Timer::host;
    seconds = sample_by_host(point, pace, rule);
  }
  timing.samples = std::vector<Seconds>(seconds.begin(), seconds.end());
  timing.median = Seconds{stats::median(seconds)};
  timing.bandwidth = timing.bytes_per_launch / timing.median;
  if (const auto range = stats::median_interval(seconds))
    timing.interval = {timing.bytes_per_launch / Seconds{range->high},
                       timing.bytes_per_launch / Seconds{range->low}};
  return timing;
}

// One error code can mean a launch too large or a dead device. A trivial launch tells them apart.
void Sampler::require_response(const Point& point, const Fault& fault) {
  try {
    device_.spin(0, 1);
  } catch (const Fault&) {
    throw DeviceError(
        fmt::format("{} was lost at {} ({})", info().name, describe(point), as_note(fault.what())));
  }
}

void Sampler::warn_once(const std::string& warning) {
  if (warned_.insert(warning).second)
    listener_.warn(warning);
}

}  // namespace clsweep
