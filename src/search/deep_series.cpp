#include "search/deep_series.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

#include "device/faults.hpp"
#include "kernel/spec/variants.hpp"
#include "point/row.hpp"
#include "search/phases.hpp"

namespace clsweep {
namespace {

constexpr Share worthwhile_depth{0.01};  // Or reruns would choose between two that tie by chance.
// Times the fewest groups that could do: a deep variant that needs more is no answer.
constexpr double furthest_knee = 8;

SearchSpace space_of(const Request& request, const Variant& wide, Bytes array, const DeviceInfo& device) {
  return {request, request.kernel_of(wide), wide.type, array, device, {wide.finish}};
}

// The count with which a variant would reach the target if its curve never bent.
double least_possible(Climber& climber, const Point& point, Gbps target) {
  const Point lone = climber.space().launch(point.variant, 1, point.group_size);
  return climber.rate(lone) > Gbps{0} ? target / climber.rate(lone) : point.groups.real();
}

// With far fewer groups than the least possible, variants all run at a compute unit's limit, and with far
// more they all saturate. So they are compared at that count: first the wide variant's, and then the best
// one's.
std::optional<Point> choose_depth(Climber& climber, const Point& wide, Gbps target) {
  constexpr double far_fewer = 0.8;
  for (double groups = least_possible(climber, wide, target);;) {
    auto best = best_deeper(climber, climber.space().launch(wide.variant, groups, wide.group_size));
    if (!best || least_possible(climber, *best, target) > groups * far_fewer)
      return best;
    groups = least_possible(climber, *best, target);
  }
}

void measure_rise(Climber& climber, const Point& deep, Gbps target) {
  const auto with = [&](double groups) {
    return climber.space().launch(deep.variant, groups, deep.group_size);
  };
  const double least = least_possible(climber, deep, target);
  const Workgroups knee =
      fewest_groups(climber, with(least * furthest_knee), target).value_or(with(least * 2)).groups;
  for (Workgroups groups{1}; groups < knee; groups = groups * 2)
    climber.rate(with(groups.real()));
  climber.rate(with(knee.real() + 1));  // Measured again, the knee may fall just short.
  for (const Workgroups groups : lattice_between(knee / 2, knee * 2 + Workgroups{3}))
    climber.rate(with(groups.real()));
}

bool is_of_series(const Point& point, const Point& deep) {
  return point.variant == deep.variant && point.group_size == deep.group_size;
}

// Where the wide variant cannot fill the memory, the deep one sets a higher peak, and so a higher target.
void measure_to_its_level(Climber& climber, const Point& deep, Gbps target) {
  for (Gbps measured_for; target > measured_for * (1 + worthwhile_depth.value);) {
    measure_rise(climber, deep, target);
    measured_for = target;
    for (const auto& [point, trial] : climber.tried())
      if (is_of_series(point, deep))
        target = std::max(target, rate_of(trial) * default_threshold.value);
  }
}

// Some compilers give up where others spill. Nobody asked for that depth, so it is no fault of the device.
bool is_beyond_the_compiler(Device& device, const Kernel& kernel, const Measurement& trial) try {
  if (trial.status == Status::failed)
    device.compile(kernel, trial.point.variant);
  return false;
} catch (const BuildFault&) {
  return true;
}

}  // namespace

std::vector<Variant> variants_to_deepen(const Request& request, const Sampler& sampler) {
  const DeviceInfo& device = sampler.info();
  if (device.kind == DeviceKind::cpu || times_calls(sampler.method()) || !request.groups.empty() ||
      !request.given("width").empty() || !request.given("unroll").empty())
    return {};
  std::vector<Variant> variants = variants_of(request, device);
  std::erase_if(variants, [&](const Variant& variant) {
    const Kernel& kernel = request.kernel_of(variant);
    return kernel.author != Author::built_in || request.has_lean_grid(kernel) ||
           variant.width != wide_width(variant.type, device);
  });
  return variants;
}

std::vector<Point> deep_candidates(const Request& request, const Sampler& sampler) {
  std::vector<Point> points;
  for (const Variant& wide : variants_to_deepen(request, sampler)) {
    const SearchSpace space = space_of(request, wide, request.sizes.back(), sampler.info());
    std::ranges::copy(space.deeper_launches(wide), std::back_inserter(points));
  }
  return points;
}

void measure_deep_series(Sampler& sampler, const Request& request, const Point& lone, Gbps target,
                         const std::map<Point, Measurement>& known,
                         const std::function<void(const Measurement&)>& record) {
  const SearchSpace space = space_of(request, lone.variant, lone.array, sampler.info());
  const std::vector<Variant> deeper = space.deeper(lone.variant);
  std::optional<Point> deep;
  SearchResult trials;
  for (const auto& [point, measurement] : known) {
    if (problem_of(point.variant, point.array) != problem_of(lone.variant, lone.array))
      continue;
    trials.add(measurement, false);
    if (measurement.timing && std::ranges::count(deeper, point.variant) > 0)
      deep = point;
  }

  const TuneGoal unhurried{Seconds{1}, Share{1}, [] { return Seconds{}; }};
  const Journal unrecorded{.record = [](const Measurement&, Share) {}};
  Climber climber{sampler, space, unhurried, unrecorded, trials};
  climber.begin_phase(unhurried.budget, worthwhile_depth);
  if (!deep)
    deep = choose_depth(climber, lone, target);
  if (deep)
    measure_to_its_level(climber, *deep, target);

  for (const auto& [point, trial] : trials.tried)
    if (!known.contains(point) &&
        ((deep && is_of_series(point, *deep)) ||
         (trial.failed && !is_beyond_the_compiler(sampler.device(), space.kernel(), trial.latest))))
      record(trial.latest);
}

}  // namespace clsweep
