#include "measure/sampler.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/os/os.hpp"
#include "base/statistics.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/variants.hpp"

namespace clsweep {
namespace {

// A window that a busy host has shrunk grows by this factor at least, and soon reaches any array.
constexpr std::uint64_t regrowth = 4;
// A window of more than this is too large to have collapsed.
constexpr Share small_window{1.0 / 64};
// A busy host can hold up a checked launch, but not every one.
constexpr int most_attempts = 10;
constexpr double observed_slowdown = 200;
// Parts of an array differ by up to 10% on an H100. A launch that is further from the median was disturbed.
// The cause is how the two inputs' addresses pair up: one group of 64 takes 386 ns a round anywhere in one
// input, but 410 in one half of two inputs and 438 in the other, and the halves swap if one is shifted by 8
// KiB. That fits loads that come from one half of the L2 or from both, which is not proven.
constexpr Share spread_of_places{0.15};
constexpr std::size_t most_variants_ahead = 32;
// A driver may hold up a launch for the length of each build. Too many such launches in a row would discredit
// its timer or the point, so well before that the builds that wait are put off.
constexpr int hold_ups_borne = 3;
constexpr Seconds warming_step{0.025};

// Zero with no interval.
Share half_width(const Timing& timing) {
  return Share{timing.interval ? (timing.interval->high - timing.interval->low) / timing.bandwidth / 2 : 0};
}

// Fills in what follows from the samples.
Timing summarised(Timing timing) {
  std::vector<double> seconds(timing.samples.size());
  std::ranges::transform(timing.samples, seconds.begin(), [](Seconds sample) { return sample.count(); });
  // The whole array takes the sum of its parts' times, so windows are averaged.
  timing.typical = Seconds{timing.of_array < Share{1} ? stats::central_mean(seconds, spread_of_places.value)
                                                      : stats::median(seconds)};
  if (const auto range = stats::median_interval(seconds)) {
    timing.typical = std::clamp(timing.typical, Seconds{range->low}, Seconds{range->high});
    timing.interval = {timing.bytes_per_launch / Seconds{range->high},
                       timing.bytes_per_launch / Seconds{range->low}};
  }
  timing.bandwidth = timing.bytes_per_launch / timing.typical;
  return timing;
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
      is_warm_(device.info().kind == DeviceKind::cpu) {
  if (times_calls(settings.method))
    calls_.emplace(device, watchdog, settings.method, clock_.launch_cost());
}

Measurement Sampler::measure(const Kernel& kernel, const Point& point, Effort effort, Scrutiny scrutiny) {
  Measurement result{.point = point, .method = method_for(kernel, settings_)};
  attempt(kernel, result, [&] {
    measure_selected(kernel, effort, effort >= Effort::thorough ? Scrutiny::close : scrutiny, result);
  });
  return result;
}

std::vector<Measurement> Sampler::measure_together(const Kernel& kernel, const std::vector<Point>& points,
                                                   Effort effort) {
  std::vector<Measurement> results;
  std::vector<Pace> paces(points.size());
  const Scrutiny scrutiny =
      effort >= Effort::thorough || kernel.is_from_a_program() ? Scrutiny::close : Scrutiny::usual;
  for (Pace& pace : paces) {
    Measurement& result =
        results.emplace_back(Measurement{points[results.size()], method_for(kernel, settings_)});
    attempt(kernel, result, [&] { pace = measure_selected(kernel, Effort::one_launch, scrutiny, result); });
    if (result.timing)
      result.timing->samples.clear();
  }
  StoppingRule rule = stopping_rule(effort);
  rule.time_allowed = window_time() * 200;  // For all the points.
  rule.wanted_error = std::min(rule.wanted_error * 2, Share{0.02});
  Seconds spent{};
  for (bool wanted = true; wanted;) {
    wanted = false;
    for (std::size_t i = 0; i < results.size(); ++i) {
      Measurement& result = results[i];
      const auto take_turn = [&] {
        // The first launch after another point's is not like the rest.
        const Timing turn = sample(kernel, result.point, paces[i], {.least = 2, .most = 2});
        Timing timing = *result.timing;
        timing.samples.push_back(turn.samples.back());
        timing.timer = std::max(timing.timer, turn.timer);
        set_timing(result, summarised(timing));
        spent += turn.samples.back() * calls_a_sample(paces[i]);
        wanted |= !rule.is_met(timing.samples.size(), spent, half_width(*result.timing).value);
      };
      if (result.timing)
        attempt(kernel, result, take_turn);
    }
  }
  return results;
}

std::optional<ByteCount> Sampler::byte_count(const Kernel& kernel, const Point& point) {
  std::optional<ByteCount> count;
  Measurement unused{.point = point};
  attempt(kernel, unused, [&] { count = device_.byte_count(); });
  return count;
}

std::optional<LaunchTraffic> Sampler::observed_traffic(const Kernel& kernel, const Measurement& launch) {
  const Seconds whole_launch = launch.timing.value().typical / launch.timing.value().of_array.value;
  if (!can_be_observed(launch.point, whole_launch))
    return std::nullopt;
  std::optional<LaunchTraffic> seen;
  Measurement unused = launch;
  attempt(kernel, unused, [&] {
    watchdog_.expect(whole_launch * observed_slowdown);
    seen = device_.observed_traffic();
  });
  return seen;
}

void Sampler::build_ahead(std::span<const Kernel> kernels, std::span<const Point> points) {
  if (info().shares_host_memory || !times_gpu_by_events())
    return;
  device_.stop_building_ahead();
  std::set<Variant> started;
  for (const Point& point : points)
    if (const Kernel& kernel = *std::ranges::find(kernels, point.variant.kernel, &Kernel::name);
        started.size() < most_variants_ahead && kernel.author == Author::built_in &&
        !why_impossible(kernel, point, info()) && started.insert(point.variant).second)
      device_.build_ahead(kernel, point);
}

void Sampler::attempt(const Kernel& kernel, Measurement& result, const std::function<void()>& step) {
  os::throw_if_interrupted();
  const auto without_figure = [&](Status status, std::string_view reason) {
    result = {.point = result.point, .method = result.method, .status = status, .note = as_note(reason)};
    result.flags.set(Flag::captured, is_captured(kernel, result.point));
  };
  const auto skip = [&](SkipCause cause, std::string_view reason) {
    without_figure(Status::skipped, reason);
    result.skip_cause = cause;
  };
  if (const auto reason = why_impossible(kernel, result.point, info()))
    return skip(SkipCause::impossible, *reason);
  try {
    const Stopwatch idle;
    listener_.begin(result.point);
    watchdog_.expect();
    const Point placed = calls_ ? calls_->on_ring(result.point) : result.point;
    device_.select(kernel, placed);
    const auto count = device_.byte_count();
    const bool was_probed = cache_.has_run();
    result.flags.set(Flag::cached,
                     cache_.is_cached(device_, clock_, count ? count->touched : footprint(kernel, placed)));
    if (cache_.has_run() != was_probed)
      device_.select(kernel, placed);
    if (is_slow_to_warm_ && idle.elapsed() > warming_step)  // As for a build.
      is_warm_ = false;
    step();
  } catch (const CallTooLong& refusal) {
    skip(SkipCause::too_long, refusal.what());
  } catch (const Refusal& refusal) {
    require_response(refusal);
    skip(SkipCause::refused, refusal.what());
  } catch (const Mismatch& mismatch) {
    without_figure(Status::wrong, mismatch.what());
  } catch (const Fault& fault) {
    require_response(fault);
    warn_once(fault.what());
    without_figure(Status::failed, fault.what());
  }
}

// A host that holds up every launch makes a tiny window look long enough. One round then takes as long.
bool Sampler::is_all_overhead(const Point& point, Pace pace, const Timing& timing) {
  return pace.count / elements_taken(point) < small_window.value &&
         clock_.estimate(pacer_.run(point, {std::min(elements_per_round(point), pace.count), {}}, 1)) >
             timing.typical / 4;
}

Sampler::Doubt Sampler::doubt_about(const Timing& timing, const Check& check, Share of_array) const {
  // The check vouches for the timed launches only if they did the same work.
  const Seconds checked = clock_.estimate(check.launch);
  if (checked > (timing.typical + clock_.launch_cost()) * 10 + Seconds{500e-6})
    return Doubt::timed_launches_too_quick;
  const bool pilot_was_held_up = of_array < Share{1} && timing.typical < window_time() / 4;
  const bool samples_were_held_up = of_array < small_window && checked < timing.typical / 10;
  return pilot_was_held_up || samples_were_held_up ? Doubt::window_too_short : Doubt::none;
}

// Another launch of a program's kernel has to be observed to be proven. On a CPU that takes far longer than
// timing it, so a search passes over those that are too slow to win.
bool Sampler::may_be_advised(const Kernel& kernel, const Timing& timing) {
  return kernel.is_from_a_program() &&
         (settings_.purpose == Purpose::sweep || timing.bandwidth >= best_[kernel.name] * 0.8);
}

Check Sampler::check_launch(const Kernel& kernel, const Point& point, Pace pace, Scrutiny scrutiny) {
  const bool goes_unobserved =
      scrutiny == Scrutiny::close && kernel.author == Author::user && !can_be_observed(point, pace.time);
  if (goes_unobserved)
    scrutiny = Scrutiny::usual;
  watchdog_.expect(pace.time * (scrutiny == Scrutiny::close ? observed_slowdown : 5));
  Check check = device_.check(calls_ ? calls_->next(point) : pacer_.next_window(point, pace), scrutiny);
  if (goes_unobserved) {
    const std::string cause =
        "not observed with so few groups, as the system might reset the device: a read out of bounds or a "
        "race "
        "would go unseen; use a smaller --size";
    check.flags.set(Flag::unchecked);
    check.note += (check.note.empty() ? "" : "; ") + cause;
    check.warnings.push_back(cause);
  }
  return check;
}

Pace Sampler::measure_selected(const Kernel& kernel, Effort effort, Scrutiny scrutiny, Measurement& result) {
  const Point& point = result.point;
  const Elements array = elements_taken(point);
  Elements least;
  for (int attempts = 1;; ++attempts) {
    Pace pace = choose_pace(kernel, point, least);
    warm_up(point, pace);
    if (times_gpu_by_events())  // A CPU's threads wake with more scatter than a launch's start and end take.
      pace.one_round = pacer_.time_one_round(point, pace);
    const Timing timing = sample(kernel, point, pace, stopping_rule(effort));
    result.flags.set(Flag::throttled, device_.throttled());
    const bool all_overhead = is_all_overhead(point, pace, timing);

    // The check takes data of its own, so the next timed launch finds nothing that it warmed. It follows
    // timed calls with nothing reset, so it shows too that they left their counter right.
    if (may_be_advised(kernel, timing))
      scrutiny = Scrutiny::close;
    const Check check = check_launch(kernel, point, pace, scrutiny);
    if (check.problem)
      throw Mismatch(*check.problem);
    const Doubt doubt = doubt_about(timing, check, Share{pace.count / array});
    if (doubt == Doubt::none && !all_overhead) {
      result.flags.add(check.flags);
      result.flags.set(Flag::captured, is_captured(kernel, point));
      result.note = check.note;
      result.holds_for = check.holds_for;
      for (const std::string& warning : check.warnings)
        warn_once(kernel.name + ": " + warning);
      result.resources = check.resources;
      set_timing(result, timing);
      best_[kernel.name] = std::max(best_[kernel.name], result.score().value_or(Gbps{0}));
      return pace;
    }
    if (attempts == hold_ups_borne)
      device_.stop_building_ahead();
    if (attempts == most_attempts && doubt == Doubt::timed_launches_too_quick)
      throw Mismatch(fmt::format("the timed {} were over ten times shorter than the checked one",
                                 calls_ ? "calls" : "launches"));
    if (attempts == most_attempts)
      throw Fault("the host held up launch after launch, so no window could be timed; stop other work");
    if (doubt == Doubt::window_too_short || all_overhead)
      least = pace.count * regrowth;
  }
}

void Sampler::set_timing(Measurement& result, Timing timing) const {
  const auto pin = info().pin_bandwidth;
  result.flags.set(Flag::above_pin, pin && timing.bandwidth > *pin);
  result.flags.set(Flag::noisy, half_width(timing) > noisy_error);
  result.timing = std::move(timing);
}

bool Sampler::times_gpu_by_events() const {
  return info().kind != DeviceKind::cpu && clock_.trusts_events() && !calls_;
}

// A search decides by tenths of a percent, which is less than short windows scatter.
bool Sampler::takes_short_windows() const {
  return settings_.purpose == Purpose::sweep && times_gpu_by_events();
}

StoppingRule Sampler::stopping_rule(Effort effort) const {
  if (effort == Effort::one_launch)
    return {.least = 1, .most = 1};
  if (settings_.samples) {
    const std::size_t count = std::max(*settings_.samples, effort == Effort::decisive ? fewest_to_decide : 1);
    return {.least = count, .most = count};
  }
  if (effort != Effort::usual)
    return {.least = 15, .most = 100, .wanted_error = Share{0.001}, .time_allowed = window_time() * 50};
  // Five short windows see each place once. Unless they differ by more than places do, a few more would only
  // favour some.
  if (takes_short_windows())
    return {
        .least = fewest_samples, .most = 50, .wanted_error = Share{0.06}, .time_allowed = window_time() * 28};
  return {
      .least = fewest_samples, .most = 50, .wanted_error = Share{0.005}, .time_allowed = window_time() * 7};
}

Seconds Sampler::window_time() const {
  if (takes_short_windows())
    return std::clamp(clock_.launch_cost() * 20, Seconds{0.35e-3}, Seconds{20e-3});
  const Seconds least{info().kind == DeviceKind::cpu ? 4e-3 : 2e-3};  // A CPU's threads are slow to wake.
  return std::clamp(clock_.launch_cost() * 50, least, Seconds{20e-3});
}

double Sampler::calls_a_sample(Pace pace) const {
  return static_cast<double>(calls_ ? calls_->calls_a_sample(pace.time) : 1);
}

// AMD's clocks can rise in one late jump, which no climb foretells.
void Sampler::warm_up(const Point& point, Pace pace) {
  if (is_warm_)
    return;
  const auto work = [&] {
    if (!calls_)
      return pacer_.run(point, pace, 1).host;
    return Seconds{calls_->sample(point, pace.time, stopping_rule(Effort::one_launch)).front()} *
           calls_a_sample(pace);
  };
  // In steps of `warming_step`: 50 ms, or 300 ms on AMD, and up to a second while the speed still climbs. A
  // GPU that climbs for long is warmed again after each build.
  const int climbs = clsweep::warm_up(info().vendor == Vendor::amd ? 12 : 2, 40, [&] {
    std::vector<double> times;
    Seconds spent{};
    while (spent < warming_step)
      spent += Seconds{times.emplace_back(work().count())};
    return WarmingStep{Seconds{stats::median(times)}, spent / warming_step};
  });
  is_warm_ = true;
  is_slow_to_warm_ |= climbs > 2;
}

// Where the system resets a busy device. Half of the groups take at most twice as long, so the first launch
// that would be too long is known before it is made.
void Sampler::approach_from_more_groups(const Kernel& kernel, const Point& point) {
  constexpr std::uint64_t items_to_fill_a_unit = 1024;
  Point wider = point;
  while ((wider.groups * wider.group_size).value < info().compute_units.value * items_to_fill_a_unit)
    wider.groups = wider.groups * 2;
  for (; wider.groups > point.groups; wider.groups = wider.groups / 2) {
    if (why_impossible(kernel, wider, info()))
      continue;
    device_.select(kernel, wider);
    if (clock_.estimate(pacer_.run(wider, {elements_taken(wider), {}}, 1)) * 2 > longest_call)
      throw CallTooLong{};
  }
  device_.select(kernel, point);
}

// The observed launch goes in parts, but none has fewer groups than the device has units.
bool Sampler::can_be_observed(const Point& point, Seconds launch_time) const {
  const double least_part = std::min(1.0, info().compute_units.real() / point.groups.real());
  return !info().reset_after || launch_time * observed_slowdown * least_part < *info().reset_after / 2;
}

Pace Sampler::choose_pace(const Kernel& kernel, const Point& point, Elements least) {
  const Elements array = elements_taken(point);
  if (calls_)
    return {array, calls_->pilot(point)};
  if (!kernel.has(Role::first)) {
    if (info().reset_after && kernel.form == LaunchForm::any && adapts_to_launch(kernel))
      approach_from_more_groups(kernel, point);
    return {array, pacer_.run(point, {array, {}}, 1).host};
  }
  const Pace pace = pacer_.pilot(point, window_time(), least);
  if (settings_.method == Method::window) {
    if (pace.count < array && info().kind == DeviceKind::cpu && kernel.takes_variants &&
        point.variant.layout == Layout::strided)
      warn_once(
          "on a CPU the strided layout's bandwidth depends on the window's size; compare with --full-array");
    if (pace.count < array && MovingWindow::is_long(pace.count, array))
      pacer_.run(point, pace, 1);
    return pace;
  }
  const Seconds time = pace.time * (array / pace.count);
  if (info().reset_after && time > longest_call)
    throw CallTooLong{};
  if (time > longest_launch)
    warn_once("with --full-array some launches take over 100 ms, which can trip a display's watchdog");
  return {array, time};
}

// Empty if the events cannot be believed. A batch in which the host was held up is taken again in pieces,
// each long enough that the cost of launching cannot hide a false timer.
std::vector<double> Sampler::sample_by_events(const Point& point, Pace pace, const StoppingRule& rule) {
  const std::size_t piece = takes_short_windows() ? 3 : 1;
  std::vector<double> sample;
  for (int disagreements = 0; const std::size_t wanted = rule.more_wanted(sample);) {
    const Batch batch = pacer_.run(
        point, pace, std::min({wanted, batch_limit(pace.time), disagreements > 0 ? piece : wanted}));
    if (clock_.agrees(batch)) {
      disagreements = 0;
      for (const Seconds event : batch.events)
        sample.push_back(pacer_.within_whole_launch(point, pace, event).count());
    } else if (++disagreements == hold_ups_borne) {
      device_.stop_building_ahead();
    } else if (disagreements == 8) {
      clock_ = EventClock{device_};
      return {};
    }
  }
  return sample;
}

std::vector<double> Sampler::sample_by_host(const Point& point, Pace pace, const StoppingRule& rule) {
  warn_once(
      "the driver's event times disagree with the host's clock, or are too coarse; rows with timer=host use "
      "the host's");
  // Short launches are batched, so that the cost of launching is a small part of each sample.
  const auto launches = std::clamp<std::size_t>(static_cast<std::size_t>(window_time() / pace.time), 1, 16);
  return rule.take([&] { return clock_.by_host(pacer_.run(point, pace, launches)); });
}

Timing Sampler::sample(const Kernel& kernel, const Point& point, Pace pace, const StoppingRule& rule) {
  Timing timing{.bytes_per_launch = traffic(kernel, point, pace.count, device_.byte_count()),
                .of_array = Share{pace.count / elements_taken(point)}};
  std::vector<double> seconds;
  if (calls_) {
    timing.timer = Timer::host;
    seconds = calls_->sample(point, pace.time, rule);
  } else if (clock_.trusts_events()) {
    seconds = sample_by_events(point, pace, rule);
  }
  if (seconds.empty()) {
    timing.timer = Timer::host;
    seconds = sample_by_host(point, pace, rule);
  }
  timing.samples = std::vector<Seconds>(seconds.begin(), seconds.end());
  return summarised(timing);
}

// One error code can mean a launch too large or a dead device. A trivial launch tells them apart.
void Sampler::require_response(const Fault& fault) {
  try {
    device_.spin(0, 1);
  } catch (const Fault&) {
    throw DeviceLost(as_note(fault.what()));
  }
}

void Sampler::warn_once(const std::string& warning) {
  if (warned_.insert(warning).second)
    listener_.warn(warning);
}

}  // namespace clsweep
