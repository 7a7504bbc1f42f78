#pragma once
// Measures one point at a time by the method of docs/method.md.

#include <functional>
#include <set>
#include <string>

#include "device/watchdog.hpp"
#include "point/measurement.hpp"
#include "sweep/cache_probe.hpp"
#include "sweep/moving_window.hpp"
#include "sweep/stopping.hpp"

namespace clsweep {

struct Settings {
  Method method = Method::window;
  std::optional<std::size_t> samples;  // Adaptive if absent.
};

// `thorough` takes more samples, for a figure that will be given as an answer.
enum class Effort { usual, thorough };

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
  Measurement measure(const Kernel& kernel, const Point& point, Effort effort = Effort::usual);

  [[nodiscard]] const DeviceInfo& info() const { return device_.info(); }

 private:
  // A window's length, and the time that one launch over it should take.
  struct Pace {
    Elements count;
    Seconds time;
  };

  // Why a point's samples must be taken again.
  enum class Doubt { none, window_too_short, timed_launches_too_quick };

  [[nodiscard]] Doubt doubt_about(const Timing& timing, const Check& check, bool windowed) const;
  void measure_selected(const Kernel& kernel, Effort effort, Measurement& result);
  Pace pilot(const Point& point);
  Pace choose_pace(const Kernel& kernel, const Point& point);
  Batch run(const Point& point, Pace pace, std::size_t launches);
  std::vector<double> sample_by_events(const Point& point, Pace pace, const stats::StoppingRule& rule);
  std::vector<double> sample_by_host(const Point& point, Pace pace, const stats::StoppingRule& rule);
  Timing sample(const Kernel& kernel, const Point& point, Pace pace, Effort effort);
  [[nodiscard]] Seconds window_time() const;
  void require_response(const Point& point, const Fault& fault);
  void warn_once(const std::string& warning);

  Device& device_;
  Settings settings_;
  Watchdog& watchdog_;
  SamplerListener listener_;
  std::set<std::string> warned_;
  EventClock clock_;
  MovingWindow windows_;
  CacheProbe cache_;
  Seconds warm_up_left_;
};

}  // namespace clsweep
