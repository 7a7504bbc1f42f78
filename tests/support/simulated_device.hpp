#pragma once
// A GPU that obeys Little's law up to a peak, and whose time is only counted, never spent.

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <set>

#include "kernel/spec/geometry.hpp"
#include "search/sweep.hpp"

namespace clsweep {

// 32 units hold 2,048 work-items each; groups beyond that run in further waves, which makes the cliffs.
// Only float4 x8 with the hint nt-load reaches the peak of 1,000 GB/s. An unroll over 8 spills registers.
class SimulatedDevice final : public Device {
 public:
  static constexpr Gbps peak{1000};
  static constexpr Seconds latency{500e-9};
  static constexpr Seconds queueing_cost{5e-6};
  static constexpr Seconds wait_cost{10e-6};
  static constexpr Bytes most_in_flight_a_group = KiB * 32;

  explicit SimulatedDevice(Share noise = {}) : noise_(noise) {}

  static Gbps true_bandwidth(const Point& point) {
    const Variant& variant = point.variant;
    const double doublings_off =
        std::abs(std::log2(variant.width.real() / 4)) + std::abs(std::log2(variant.unroll.real() / 8));
    const Gbps ceiling = peak * (1 - 0.03 * doublings_off - (variant.hints == "nt-load" ? 0 : 0.03) -
                                 (variant.layout == Layout::strided ? 0 : 0.03));
    const Bytes a_group = std::min(most_in_flight_a_group, size_of(variant.type) * variant.width.value *
                                                               variant.unroll.value * point.group_size.value);
    const auto rate_of = [&](std::uint64_t groups) { return std::min(ceiling, a_group * groups / latency); };
    const std::uint64_t wave = 32ULL * 2048 / point.group_size.value;
    const std::uint64_t last_wave = point.groups.value % wave;
    const double time = static_cast<double>(point.groups.value - last_wave) / rate_of(wave).value +
                        (last_wave > 0 ? static_cast<double>(last_wave) / rate_of(last_wave).value : 0);
    return Gbps{point.groups.real() / time};
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  DeviceInfo& facts() { return info_; }

  void compile(const Kernel&, const Variant& variant) override {
    if (variant.unroll > deepest_that_builds)
      throw BuildFault("ran out of registers");
  }

  void build_ahead(const Kernel&, const Point&) override {
    launches_before_build.push_back(launched.size());
    ++waiting_builds_;
  }
  void stop_building_ahead() override { waiting_builds_ = 0; }

  void select(const Kernel& kernel, const Point& point) override {
    selected.insert(point.variant);
    compile(kernel, point.variant);
    if (refuses(point))
      throw Refusal("out of registers");
    per_element_ = traffic(kernel, point, Elements{1});
    point_ = point;
  }

  Batch launch(std::span<const Window> windows) override {
    std::vector<Seconds> times;
    for (const Window& window : windows) {
      launched.push_back(window);
      times.push_back((start_and_end + time_of(window)) * std::exp(noise_.value * gauss_(random_)));
    }
    return finish(times);
  }

  // Calls in a row hide all but the longer of queueing and running.
  Seconds call(std::span<const Window> windows, Method method) override {
    const Finish finish = point_.variant.finish;
    const Seconds queueing = queueing_cost * (finish == Finish::launch ? 2 : 1);
    const bool waits = method == Method::waited || finish == Finish::host;
    Seconds total = wait_cost;
    for (const Window& window : windows) {
      called.push_back(window);
      const Seconds running = time_of(window) + finish_cost(point_);
      total += waits ? queueing + running + wait_cost : std::max(queueing, running);
    }
    elapsed += total;
    return total * std::exp(noise_.value * gauss_(random_));
  }

  Check check(Window window, Scrutiny /*scrutiny*/) override {
    checked.push_back(window);
    return {is_wrong(point_) ? std::optional<std::string>{"one element is wrong"} : std::nullopt,
            finish({time_of(window)})};
  }

  Batch spin(std::uint32_t rounds, std::size_t launches) override {
    return finish(std::vector(launches, Seconds{1e-6} * (rounds + 1)));
  }

  bool throttled() override { return false; }

  // Other work on the machine, by the time: 0.5 halves every rate.
  std::function<double(Seconds)> speed_at = [](Seconds) { return 1.0; };
  std::function<Gbps(const Point&)> bandwidth_of = true_bandwidth;
  std::function<double(Window)> slowness_at = [](Window) { return 1.0; };
  std::function<bool(const Point&)> refuses = [](const Point& point) {
    return point.variant.unroll > Unroll{8} && point.group_size > GroupSize{512};
  };
  Unroll deepest_that_builds{1024};
  Seconds start_and_end{};  // Of each timed launch.
  std::vector<std::size_t> launches_before_build;
  std::set<Variant> selected;
  // A driver that holds up a launch for the length of each build that waits.
  bool builds_hold_up_launches = false;
  std::function<Seconds(const Point&)> finish_cost = [](const Point&) { return Seconds{}; };
  Seconds elapsed{};
  Seconds longest_launch{};
  std::vector<Window> launched;
  std::vector<Window> called;
  std::vector<Window> checked;
  std::optional<Workgroups> wrong_at;
  std::function<bool(const Point&)> is_wrong = [this](const Point& point) {
    return wrong_at == point.groups;
  };
  double timer_scale = 1;

 private:
  [[nodiscard]] Seconds time_of(Window window) const {
    return Seconds{(per_element_ * window.count.value).real() / bandwidth_of(point_).value /
                   speed_at(elapsed) * slowness_at(window) / 1e9};
  }

  Batch finish(const std::vector<Seconds>& times) {
    Batch batch{.host = Seconds{10e-6}};
    for (const Seconds time : times) {
      batch.events.push_back(time * timer_scale);
      batch.host += time;
      longest_launch = std::max(longest_launch, time);
    }
    if (builds_hold_up_launches && waiting_builds_ > 0) {
      --waiting_builds_;
      batch.host += Seconds{0.1};
    }
    elapsed += batch.host;
    return batch;
  }

  DeviceInfo info_{.name = "Simulated",
                   .compute_units = ComputeUnits{32},
                   .max_group_size = GroupSize{1024},
                   .memory = GiB * 32,
                   .max_buffer = GiB * 8,
                   .has_fp64 = true};
  Share noise_;
  std::mt19937 random_{4};
  std::normal_distribution<> gauss_;
  Bytes per_element_;
  Point point_;
  std::size_t waiting_builds_ = 0;
};

// A sampler on that device, and a journal that keeps what it is given.
struct SimulatedRun {
  explicit SimulatedRun(Share noise = {}, Settings settings = {})
      : device(noise),
        sampler(device, settings, watchdog,
                {[](const Point&) {}, [this](const std::string& text) { warnings.push_back(text); }}) {}

  SimulatedDevice device;
  Watchdog watchdog{Seconds{3600}, [] {}};
  std::vector<std::string> warnings;
  Sampler sampler;
  std::vector<Measurement> recorded;
  Journal journal{
      .record = [this](const Measurement& measurement, Share) { recorded.push_back(measurement); },
      .revise =
          [this](std::span<const Measurement> again, Share) {
            for (const Measurement& measurement : again)
              *std::ranges::find(recorded, measurement.point, &Measurement::point) =
                  revised.emplace_back(measurement);
          }};
  std::vector<Measurement> revised;
  Request request{.kernels = {built_in_kernel("sum")}, .sizes = {GiB}};
};

}  // namespace clsweep
