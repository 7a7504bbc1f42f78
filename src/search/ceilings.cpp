#include "search/ceilings.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "kernel/spec/geometry.hpp"
#include "search/search.hpp"

namespace clsweep {
namespace {

// Of a kernel whose arrays all have one size.
std::uint64_t streams_of(const Kernel& kernel) {
  return kernel.count(Role::in) + kernel.count(Role::out);
}

Kernel nearest_in_mix(const ByteCount& bytes) {
  const std::array mixes{built_in_kernel("sum"), built_in_kernel("add"), built_in_kernel("copy"),
                         built_in_kernel("write")};
  return std::ranges::min(mixes, {}, [&](const Kernel& mix) {
    return std::abs(static_cast<double>(mix.count(Role::in)) / static_cast<double>(streams_of(mix)) -
                    bytes.read / bytes.moved);
  });
}

}  // namespace

// Sizes within 3% are one need.
Ceilings::Need Ceilings::need_of(const std::string& kernel, Bytes array) const {
  const Bytes step = std::max(KiB, Bytes{std::bit_floor(array.value) / 16});
  const Bytes rounded = step * std::max<std::uint64_t>(1, (array + step / 2).value / step.value);
  const DeviceInfo& device = sampler_.info();
  return {kernel, shrink_to_fit(rounded, streams_of(built_in_kernel(kernel)), device, usable_memory(device))};
}

Ceilings::Need Ceilings::need_of(const ByteCount& bytes) const {
  const Kernel ours = nearest_in_mix(bytes);
  return need_of(ours.name, bytes.distinct / streams_of(ours));
}

const Kernel& Ceilings::kernel_of(const Need& need) {
  return kernels_.try_emplace(need.first, built_in_kernel(need.first)).first->second;
}

const Measurement& Ceilings::measured(const Need& need, const Point& point) {
  if (!measured_.contains(point))
    measured_.emplace(point, sampler_.measure(kernel_of(need), point));
  return measured_.at(point);
}

std::optional<Ceiling>& Ceilings::best_of(const Need& need) {
  const auto [known, is_new] = best_.try_emplace(need);
  std::optional<Ceiling>& best = known->second;
  if (!is_new)
    return best;
  const DeviceInfo& device = sampler_.info();
  const Request request{.kernels = {kernel_of(need)}};
  const SearchSpace space{request, kernel_of(need), ElementType::float32, need.second, device};
  const bool is_cpu = device.kind == DeviceKind::cpu;
  const GroupSize size = std::min(GroupSize{is_cpu ? 1U : 256U}, device.max_group_size);
  // As the search has found them best on most devices. The last covers the arrays.
  for (const double groups_a_unit : is_cpu ? std::vector{1.0, 8.0} : std::vector{8.0, 64.0, 1e15}) {
    const Measurement& launch = measured(
        need,
        space.launch(space.first_variant(Finish::none), device.compute_units.real() * groups_a_unit, size));
    if (const auto bandwidth = launch.bandwidth(); bandwidth > (best ? best->bandwidth : Gbps{}))
      best = {need.first, *bandwidth, launch.flags.has(Flag::cached)};
  }
  return best;
}

std::optional<Ceiling> Ceilings::ceiling(const ByteCount& bytes) {
  return best_of(need_of(bytes));
}

std::optional<Ceiling> Ceilings::tuned_ceiling(const ByteCount& bytes, const TuneGoal& goal, Seconds time) {
  const Seconds end = goal.elapsed() + time;
  const Need need = need_of(bytes);
  std::optional<Ceiling>& best = best_of(need);
  const Request request{.kernels = {kernel_of(need)}};
  const SearchSpace space{request, kernel_of(need), ElementType::float32, need.second, sampler_.info()};
  if (best && goal.elapsed() < end)
    best->bandwidth =
        std::max(best->bandwidth, search_peak(sampler_, space, goal, end - goal.elapsed()).value_or(Gbps{}));
  return best;
}

// Groups beyond those that give each element a work-item would find nothing to do, so their time is added.
std::optional<Seconds> Ceilings::plain_time(const KernelEvidence& evidence) {
  const Need need = need_of(evidence.traffic.bytes);
  const Variant plain{.kernel = need.first};
  const Workgroups groups =
      std::min(evidence.groups, covering_groups(plain, need.second, evidence.group_size, sampler_.info()));
  const auto bandwidth = measured(need, {plain, need.second, groups, evidence.group_size}).bandwidth();
  if (!bandwidth)
    return std::nullopt;
  const double bytes =
      std::max(evidence.traffic.bytes.moved.real(),
               groups < evidence.groups
                   ? (need.second * streams_of(kernel_of(need))).real() * (evidence.groups / groups)
                   : 0);
  return Seconds{bytes / bandwidth->value / 1e9};
}

std::optional<DiagnosedLaunch> Ceilings::diagnose(const Kernel& kernel, const Measurement& launch) {
  const Point& point = launch.point;
  const auto seen = launch.timing ? sampler_.observed_traffic(kernel, launch) : std::nullopt;
  if (!seen || seen->bytes.moved == Bytes{})
    return std::nullopt;
  KernelEvidence evidence{*seen, point.groups, point.group_size,
                          launch.timing->typical / launch.timing->of_array.value,
                          launch.flags.has(Flag::cached)};
  if (needs_ceiling(evidence))
    evidence.ceiling = ceiling(seen->bytes);
  if (needs_plain_time(evidence, sampler_.info()))
    evidence.plain_time = plain_time(evidence);
  DiagnosedLaunch found = clsweep::diagnose(evidence, sampler_.info());
  if (Diagnosis& diagnosis = found.diagnosis;
      diagnosis.remedy == Remedy::sort_indices && diagnosis.blamed_kind != RequestKind::atomic)
    if (const auto& ours = best_of(
            need_of(diagnosis.blamed_kind == RequestKind::load ? "gather" : "scatter", found.blamed_array)))
      diagnosis.pattern = ours->bandwidth;
  return found;
}

}  // namespace clsweep
