#pragma once
// A job's time as a sum of separately measured parts, and where it equals the host's.

#include <optional>
#include <string_view>

#include "studies/offload/survey.hpp"

namespace clsweep::offload {

// The costs at the job's own size.
const SizeCosts& own_costs(const Survey& survey);

// True if one core did the job no slower than all, and so stands for them.
bool baseline_is_one_core(const Survey& survey);

PhaseTimes predict(const PhaseTimes& startup, const SizeCosts& costs, Way way, Repeats repeats);

Cause cause_of(Phase phase);
ByName<Cause, Seconds> by_cause(const PhaseTimes& phases);

// The fewest calls at the job's size with which the device is no slower than all cores. Nothing means never.
std::optional<Repeats> break_even_repeats(const Survey& survey, Way way);

// At the job's repeats: the size nearest to the job's at which the device goes from slower than all cores to
// faster. Nothing means at no larger size that fits in memory.
std::optional<BreakEvenSize> break_even_size(const Survey& survey, Way way);

// The verdict for each way of working, what to change, and how the prediction fared.
Finding conclude(Survey survey);

std::string_view title_of(Way way);      // Copy on every call
std::string_view title_of(Cause cause);  // start-up

}  // namespace clsweep::offload
