#pragma once
// From the options of `offload` to its jobs.

#include <vector>

#include "cli/command.hpp"
#include "core/offload_job.hpp"
#include "measure/offload_plan.hpp"

namespace clsweep::cli {

inline constexpr std::uint64_t max_offload_elements = 1'000'000'000'000;

void add_offload_options(Options& options);

// One for each workload, in the order given.
std::vector<offload::Job> offload_jobs(const Arguments& arguments);

// A size that was asked for and does not fit is an InputError. A default one shrinks, with a notice.
void fit_offload_job(offload::Job& job, const Arguments& arguments, const offload::Room& room);

// The words after `offload` that run just this job.
std::vector<std::string> run_only_words(const offload::Job& job, const DeviceInfo& device);

}  // namespace clsweep::cli
