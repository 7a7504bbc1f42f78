#pragma once
// The parts of a job, each timed apart, from which its time is predicted.

#include <functional>
#include <span>
#include <string_view>

#include "offload/sides.hpp"

namespace clsweep::offload {

using ShowProgress = std::function<void(Share done, std::string_view label)>;

// Fills in the survey's cold build, transfers, sizes, one-core time and reduction. `shapes` ascend, and hold
// the job's own. Throws Disagreement.
void measure_parts(Survey& survey, std::span<const Shape> shapes, Session& session,
                   const MakeHostWork& make_host, const ShowProgress& show);

}  // namespace clsweep::offload
