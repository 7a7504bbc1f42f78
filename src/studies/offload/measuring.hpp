#pragma once
// Doing a job on the device as a program would, and holding its result against the host's.

#include <functional>
#include <span>
#include <string_view>

#include "studies/offload/sides.hpp"

namespace clsweep::offload {

// Allocates and uploads, adding the times to `phases`.
std::unique_ptr<DeviceWork> begin_trip(Session& session, const Job& job, HostWork& host, PhaseTimes& phases);

// Downloads the result into `result` and releases, adding the times to `phases`.
void end_trip(std::unique_ptr<DeviceWork> device, std::span<std::byte> result, PhaseTimes& phases);

// Repeats on the host `job.repeats` calls, whose result the device has left in `host.answer()` and the last
// of which returned `change`. Throws Mismatch.
void check_on_host(const Job& job, HostWork& host, float change);

// The whole job from the opening of the context to its release, of which a resident job counts only the
// calls. The result is checked, off the clock. Throws Mismatch.
PhaseTimes run_job(const Job& job, HostWork& host, const OpenSession& open);

// The parts of a job, each timed apart, from which its time is predicted.
using ShowProgress = std::function<void(Share done, std::string_view label)>;

// Fills in the survey's cold build, transfers, sizes, one-core time and reduction. `shapes` ascend, and hold
// the job's own. Throws Mismatch.
void measure_parts(Survey& survey, std::span<const Shape> shapes, Session& session,
                   const MakeHostWork& make_host, const ShowProgress& show);

}  // namespace clsweep::offload
