#pragma once
// Measures one point at a time by the method of docs/method.md.

#include <functional>
#include <map>
#include <set>
#include <string>

#include "device/watchdog.hpp"
#include "measure/array_size.hpp"
#include "measure/cache_probe.hpp"
#include "measure/calls.hpp"
#include "measure/pacer.hpp"
#include "measure/timing.hpp"
#include "point/measurement.hpp"

namespace clsweep {

struct Settings {
  Method method = Method::window;
  std::optional<std::size_t> samples;  // Adaptive if absent.
  Purpose purpose = Purpose::sweep;
};

// `thorough` takes more samples, for a figure that will be given as an answer. `decisive` is the same,
// but takes enough to tell rivals apart even where the settings ask for fewer.
enum class Effort { one_launch, usual, thorough, decisive };

// A kernel that takes no window runs over the whole array.
Method method_for(const Kernel& kernel, const Settings& settings);

struct SamplerListener {
  std::function<void(const Point&)> begin;  // Before the device is touched.
  std::function<void(const std::string&)> warn;
};

class Sampler {
 public:
  Sampler(Device& device, Settings settings, Watchdog& watchdog, SamplerListener listener);

  // A point that cannot be measured comes back with its status. Throws DeviceError if the device is lost, and
  // Interrupted.
  Measurement measure(const Kernel& kernel, const Point& point, Effort effort = Effort::usual,
                      Scrutiny scrutiny = Scrutiny::usual);

  // Rivals on one array, in turns of one timed launch each, so that whatever else the machine does falls on
  // all alike, and an interval covers the whole time. A noisy machine gets more turns.
  std::vector<Measurement> measure_together(const Kernel& kernel, const std::vector<Point>& points,
                                            Effort effort);

  // What an observed launch of a user's kernel shows; nothing if there can be none. `launch` has been timed.
  std::optional<ByteCount> byte_count(const Kernel& kernel, const Point& point);
  std::optional<LaunchTraffic> observed_traffic(const Kernel& kernel, const Measurement& launch);

  // Has the first variants of these points built while others are measured, where that cannot disturb them.
  // They take the place of any that still wait.
  void build_ahead(std::span<const Kernel> kernels, std::span<const Point> points);

  // With so few --samples a point has no interval, and measuring it again would add nothing.
  [[nodiscard]] bool gives_intervals() const {
    return settings_.samples.value_or(fewest_samples) >= fewest_samples;
  }

  [[nodiscard]] const DeviceInfo& info() const { return device_.info(); }
  // For other work on the device between two measurements.
  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Watchdog& watchdog() const { return watchdog_; }
  [[nodiscard]] Method method() const { return settings_.method; }

 private:
  static constexpr std::size_t fewest_samples = 5;
  // From here on, the interval of the median leaves out the worst sample.
  static constexpr std::size_t fewest_to_decide = 8;

  // Why a point's samples must be taken again.
  enum class Doubt { none, window_too_short, timed_launches_too_quick };

  // Runs `step` on the result's point, and turns a fault into the result's status.
  void attempt(const Kernel& kernel, Measurement& result, const std::function<void()>& step);
  Pace measure_selected(const Kernel& kernel, Effort effort, Scrutiny scrutiny, Measurement& result);
  Check check_launch(const Kernel& kernel, const Point& point, Pace pace, Scrutiny scrutiny);
  bool may_be_advised(const Kernel& kernel, const Timing& timing);
  bool is_all_overhead(const Point& point, Pace pace, const Timing& timing);
  [[nodiscard]] Doubt doubt_about(const Timing& timing, const Check& check, Share of_array) const;
  void set_timing(Measurement& result, Timing timing) const;
  [[nodiscard]] double calls_a_sample(Pace pace) const;
  void warm_up(const Point& point, Pace pace);
  void approach_from_more_groups(const Kernel& kernel, const Point& point);
  [[nodiscard]] bool can_be_observed(const Point& point, Seconds launch_time) const;
  Pace choose_pace(const Kernel& kernel, const Point& point, Elements least);
  std::vector<double> sample_by_events(const Point& point, Pace pace, const StoppingRule& rule);
  std::vector<double> sample_by_host(const Point& point, Pace pace, const StoppingRule& rule);
  Timing sample(const Kernel& kernel, const Point& point, Pace pace, const StoppingRule& rule);
  [[nodiscard]] bool times_gpu_by_events() const;
  [[nodiscard]] bool takes_short_windows() const;
  [[nodiscard]] Seconds window_time() const;
  [[nodiscard]] StoppingRule stopping_rule(Effort effort) const;
  void require_response(const Fault& fault);
  void warn_once(const std::string& warning);

  Device& device_;
  Settings settings_;
  Watchdog& watchdog_;
  SamplerListener listener_;
  std::set<std::string> warned_;
  std::map<std::string, Gbps> best_;  // By kernel, of the launches that may be advised.
  EventClock clock_;
  Pacer pacer_{device_, clock_, watchdog_};
  std::optional<CallTimer> calls_;  // Where the method times calls.
  CacheProbe cache_;
  bool is_warm_;
  bool is_slow_to_warm_ = false;
};

}  // namespace clsweep
