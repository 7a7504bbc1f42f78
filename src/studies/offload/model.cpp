#include "studies/offload/model.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"

namespace clsweep::offload {
namespace {

std::uint64_t times_paid(Phase phase, Way way, Repeats repeats) {
  if (paid_per(phase) == PaidPer::call)
    return repeats.value;
  if (way == Way::resident)
    return 0;
  return paid_per(phase) == PaidPer::trip && way == Way::every_call ? repeats.value : 1;
}

// What the device saves against all cores; negative if it loses.
Seconds saving(const Survey& survey, const SizeCosts& costs, Way way, Repeats repeats) {
  return costs.all_cores * repeats.real() - total(predict(survey.startup, costs, way, repeats));
}

// Beyond the caches, everything but the launch grows in proportion to the size.
std::optional<BreakEvenSize> extrapolate_break_even(const Survey& survey, Way way) {
  const SizeCosts& largest = survey.sizes.back();
  constexpr Elements least_to_extrapolate{8'000'000};
  if (largest.dims.elements() < std::min(least_to_extrapolate, survey.capacity / 4))
    return BreakEvenSize{largest.dims.elements(), Basis::more_than};
  SizeCosts empty;
  empty.device[Phase::launch] = largest.device[Phase::launch];
  empty.device[Phase::reduction] = largest.device[Phase::reduction];
  const Seconds fixed = -saving(survey, empty, way, survey.job.repeats);
  const Seconds gained = saving(survey, largest, way, survey.job.repeats) + fixed;
  if (gained <= Seconds{0})
    return std::nullopt;
  const double elements = std::ceil(largest.dims.elements().real() * (fixed / gained));
  if (elements > survey.capacity.real())
    return std::nullopt;
  return BreakEvenSize{Elements{static_cast<std::uint64_t>(elements)}, Basis::extrapolated};
}

Cause cause_of(Phase phase) {
  switch (phase) {
    case Phase::allocate:
    case Phase::first_touch:
    case Phase::release: return Cause::allocation;
    case Phase::upload:
    case Phase::download: return Cause::transfers;
    case Phase::launch: return Cause::launches;
    case Phase::kernel: return Cause::kernel;
    case Phase::reduction: return Cause::reduction;
    default: return Cause::startup;
  }
}

// A prediction is not meant to be closer than this, so a smaller difference decides nothing.
constexpr double offload_margin = 0.15;

Choice choose_side(const Survey& survey, Seconds device, Seconds host) {
  // A CPU driver may have generated better code, but it runs on the same cores: nothing is offloaded.
  if (survey.device_kind == DeviceKind::cpu || device > host * (1 + offload_margin))
    return Choice::cpu;
  return host > device * (1 + offload_margin) ? Choice::device : Choice::either;
}

std::string verdict_sentence(const Survey& survey, const Verdict& verdict, Seconds host) {
  const Seconds device = total(verdict.predicted);
  const std::string times = fmt::format("{} against {} on {}", describe(device), describe(host),
                                        baseline_is_one_core(survey) ? "one core" : "all cores");
  const std::string cause =
      fmt::format("{:.0f}% of its time goes to {}",
                  100 * (by_cause(verdict.predicted)[verdict.cause] / device), title_of(verdict.cause));
  if (survey.device_kind == DeviceKind::cpu)
    return fmt::format("Stay on the CPU: the device is the host's own CPU. OpenCL takes {}, and {}.", times,
                       cause);
  switch (verdict.choice) {
    case Choice::cpu: return fmt::format("Stay on the CPU: the device takes {}, and {}.", times, cause);
    case Choice::device:
      return fmt::format("Offload: the device is {:.1f} times as fast, {}, and {}.", host / device, times,
                         cause);
    case Choice::either: break;
  }
  return fmt::format("Too close to call: the device takes {}, and {}.", times, cause);
}

Verdict verdict_for(const Survey& survey, Way way, Seconds host) {
  Verdict verdict{.way = way,
                  .predicted = predict(survey.startup, own_costs(survey), way, survey.job.repeats),
                  .break_even_size = break_even_size(survey, way),
                  .break_even_repeats = break_even_repeats(survey, way)};
  const auto causes = by_cause(verdict.predicted);
  verdict.cause = std::ranges::max(values_of<Cause>(), {}, [&](Cause cause) { return causes[cause]; });
  verdict.choice = choose_side(survey, total(verdict.predicted), host);
  verdict.sentence = verdict_sentence(survey, verdict, host);
  return verdict;
}

std::optional<Comparison> compare_with_real(const Survey& survey, const Verdict& verdict) {
  if (survey.real_runs.empty())
    return std::nullopt;
  std::vector<PhaseTimes> runs = survey.real_runs;
  std::ranges::sort(runs, {}, total);
  const PhaseTimes& real = runs[runs.size() / 2];
  return Comparison{real, Share{total(verdict.predicted) / total(real) - 1}};
}

// The job's transfers at the rates of the largest pinned transfers that its arrays reach.
std::optional<Seconds> pinned_trip_time(const Survey& survey) {
  const std::vector<ArraySpec> arrays = arrays_of(survey.job.workload, survey.job.dims);
  ByName<Direction, Bytes> moved;
  moved[Direction::download] = arrays.front().size;
  for (const ArraySpec& array : arrays)
    moved[Direction::upload] = moved[Direction::upload] + (array.uploaded() ? array.size : Bytes{});
  ByName<Direction, Seconds> times;
  for (const Transfer& transfer : survey.transfers)
    if (transfer.memory == HostMemory::pinned && transfer.size <= arrays.front().size)
      times[transfer.direction] = transfer.time * (moved[transfer.direction] / transfer.size);
  const Seconds both = times[Direction::upload] + times[Direction::download];
  return both > Seconds{0} ? std::optional{both} : std::nullopt;
}

std::vector<std::string> offload_advice(const Survey& survey, const Conclusion& conclusion) {
  std::vector<std::string> advice;
  const auto time_of = [&](Way way) { return total(conclusion.verdicts[way].predicted); };
  if (time_of(Way::every_call) > time_of(Way::once) * (1 + offload_margin))
    advice.push_back(
        fmt::format("Keep the data on the device between calls: allocating and copying each time takes "
                    "{:.1f} times as long.",
                    time_of(Way::every_call) / time_of(Way::once)));

  const Seconds pageable = by_cause(conclusion.costs.device)[Cause::transfers];
  const bool transfers_matter = conclusion.verdicts[Way::every_call].cause == Cause::transfers;
  if (const auto pinned = pinned_trip_time(survey); transfers_matter && pinned && *pinned * 1.5 < pageable)
    advice.push_back(fmt::format(
        "Keep the arrays in pinned memory (CL_MEM_ALLOC_HOST_PTR): a trip's transfers would take about {} "
        "instead of {}, not counting the pinning itself.",
        describe(*pinned), describe(pageable)));

  if (conclusion.verdicts[Way::once].cause == Cause::startup)
    advice.push_back(fmt::format("Give one process more work: each pays {} to start and stop the device.",
                                 describe(total(survey.startup))));
  const Cause in_a_call = conclusion.verdicts[Way::resident].cause;
  if (in_a_call == Cause::launches)
    advice.emplace_back(
        "Do more in each call, or wait less often: a launch and its wait outlast the kernel.");
  if (in_a_call == Cause::reduction)
    advice.emplace_back("Read the largest change less often: fetching it outlasts the kernel.");

  if (survey.reduction) {
    const auto& iteration = survey.reduction->iteration;
    const double gain = iteration[Scheme::split_device] / iteration[Scheme::fused_device];
    if (gain > 1 + offload_margin)
      advice.push_back(fmt::format(
          "Fuse the stencil with the difference, and swap the buffers: two passes take {:.1f} times as long.",
          gain));
  }
  if (survey.first_platform > 2 * survey.startup[Phase::platform] + Seconds{0.2})
    advice.push_back(
        fmt::format("The first process waited {} for the drivers, and later ones {}. The verdicts assume a "
                    "driver that is "
                    "awake; NVIDIA's stays so in persistence mode.",
                    describe(survey.first_platform), describe(survey.startup[Phase::platform])));
  return advice;
}

}  // namespace

const SizeCosts& own_costs(const Survey& survey) {
  return *std::ranges::find(survey.sizes, survey.job.dims, &SizeCosts::dims);
}

bool baseline_is_one_core(const Survey& survey) {
  return survey.one_core <= own_costs(survey).all_cores;
}

PhaseTimes predict(const PhaseTimes& startup, const SizeCosts& costs, Way way, Repeats repeats) {
  PhaseTimes predicted;
  for (const Phase phase : values_of<Phase>()) {
    const PhaseTimes& measured = paid_per(phase) == PaidPer::process ? startup : costs.device;
    predicted[phase] = measured[phase] * static_cast<double>(times_paid(phase, way, repeats));
  }
  return predicted;
}

ByName<Cause, Seconds> by_cause(const PhaseTimes& phases) {
  ByName<Cause, Seconds> causes;
  for (const Phase phase : values_of<Phase>())
    causes[cause_of(phase)] += phases[phase];
  return causes;
}

std::optional<Repeats> break_even_repeats(const Survey& survey, Way way) {
  constexpr double beyond_any_job = 1e15;
  const Seconds fixed = -saving(survey, own_costs(survey), way, Repeats{0});
  const Seconds per_call = saving(survey, own_costs(survey), way, Repeats{1}) + fixed;
  if (per_call <= Seconds{0} || fixed / per_call > beyond_any_job)
    return std::nullopt;
  return Repeats{static_cast<std::uint64_t>(std::max(1.0, std::ceil(fixed / per_call)))};
}

std::optional<BreakEvenSize> break_even_size(const Survey& survey, Way way) {
  const auto saved = [&](const SizeCosts& costs) { return saving(survey, costs, way, survey.job.repeats); };
  const auto wins = [&](const SizeCosts& costs) { return saved(costs) >= Seconds{0}; };

  const auto own = std::ranges::find(survey.sizes, survey.job.dims, &SizeCosts::dims);
  auto winner = std::find_if(own, survey.sizes.end(), wins);
  if (winner == survey.sizes.end())
    return extrapolate_break_even(survey, way);
  while (winner != survey.sizes.begin() && wins(winner[-1]))
    --winner;
  if (winner == survey.sizes.begin())
    return BreakEvenSize{winner->dims.elements(), Basis::at_most};

  const SizeCosts& loser = winner[-1];
  const double elements = std::lerp(loser.dims.elements().real(), winner->dims.elements().real(),
                                    saved(loser) / (saved(loser) - saved(*winner)));
  return BreakEvenSize{Elements{static_cast<std::uint64_t>(std::ceil(elements))}, Basis::interpolated};
}

Finding conclude(Survey survey) {
  if (survey.status != Status::ok)
    return {std::move(survey), std::nullopt};
  Conclusion conclusion{.costs = own_costs(survey),
                        .one_core = survey.one_core * survey.job.repeats.real(),
                        .all_cores = own_costs(survey).all_cores * survey.job.repeats.real()};
  for (const Way way : values_of<Way>())
    conclusion.verdicts[way] = verdict_for(survey, way, conclusion.all_cores);
  conclusion.comparison = compare_with_real(survey, conclusion.verdicts[survey.job.way]);
  conclusion.advice = offload_advice(survey, conclusion);
  return {std::move(survey), std::move(conclusion)};
}

std::string_view title_of(Way way) {
  return ByName<Way, std::string_view>{{"Copy on every call", "Copy once", "Already on the device"}}[way];
}

std::string_view title_of(Cause cause) {
  return ByName<Cause, std::string_view>{
      {"start-up", "allocation", "transfers", "launches", "the kernel", "the reduction"}}[cause];
}

}  // namespace clsweep::offload
