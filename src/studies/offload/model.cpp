#include "studies/offload/model.hpp"

#include <algorithm>
#include <cmath>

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
  if (largest.shape.elements() < std::min(least_to_extrapolate, survey.capacity / 4))
    return BreakEvenSize{largest.shape.elements(), Basis::more_than};
  SizeCosts empty;
  empty.device[Phase::launch] = largest.device[Phase::launch];
  empty.device[Phase::reduction] = largest.device[Phase::reduction];
  const Seconds fixed = -saving(survey, empty, way, survey.job.repeats);
  const Seconds gained = saving(survey, largest, way, survey.job.repeats) + fixed;
  if (gained <= Seconds{0})
    return std::nullopt;
  const double elements = std::ceil(largest.shape.elements().real() * (fixed / gained));
  if (elements > survey.capacity.real())
    return std::nullopt;
  return BreakEvenSize{Elements{static_cast<std::uint64_t>(elements)}, Basis::extrapolated};
}

}  // namespace

const SizeCosts& own_costs(const Survey& survey) {
  return *std::ranges::find(survey.sizes, survey.job.shape, &SizeCosts::shape);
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

  const auto own = std::ranges::find(survey.sizes, survey.job.shape, &SizeCosts::shape);
  auto winner = std::find_if(own, survey.sizes.end(), wins);
  if (winner == survey.sizes.end())
    return extrapolate_break_even(survey, way);
  while (winner != survey.sizes.begin() && wins(winner[-1]))
    --winner;
  if (winner == survey.sizes.begin())
    return BreakEvenSize{winner->shape.elements(), Basis::at_most};

  const SizeCosts& loser = winner[-1];
  const double elements = std::lerp(loser.shape.elements().real(), winner->shape.elements().real(),
                                    saved(loser) / (saved(loser) - saved(*winner)));
  return BreakEvenSize{Elements{static_cast<std::uint64_t>(std::ceil(elements))}, Basis::interpolated};
}

}  // namespace clsweep::offload
