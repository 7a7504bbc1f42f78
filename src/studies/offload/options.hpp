#pragma once
// From the options of `offload` to its jobs.

#include <vector>

#include "base/command.hpp"
#include "studies/offload/job.hpp"
#include "studies/offload/plan.hpp"

namespace clsweep::offload {

inline constexpr std::uint64_t max_elements = 1'000'000'000'000;

Options offload_options();

// One for each workload, in the order given.
std::vector<Job> offload_jobs(const Arguments& arguments);

// A size that was asked for and does not fit is an InputError. A default one shrinks, with a notice.
void fit_job(Job& job, const Arguments& arguments, const Room& room);

}  // namespace clsweep::offload
