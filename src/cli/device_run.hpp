#pragma once
// Runs one piece of work on each assigned device, recording as it goes.

#include <functional>

#include "cli/assignments.hpp"
#include "measure/sweep.hpp"

namespace clsweep::cli {

// With --concurrent it is called from several threads.
using DeviceWork = std::function<void(measure::Sampler&, const record::DevicePlan&, const measure::Journal&)>;

struct RunResult {
  std::vector<Row> rows;  // Those of a resumed run's earlier part too.
  Outcome outcome = Outcome::success;
};

// A device that fails is reported and does not stop the others. Throws Interrupted, and InputError for a
// user's kernel that does not compile or a file that cannot be written.
RunResult run_on_devices(const Arguments& arguments, const SweepOptions& options,
                         const std::vector<Assignment>& assignments, const DeviceWork& work);

// The sweep of `sweep` and `profile`, and its summary on standard output.
RunResult sweep_and_summarise(const Arguments& arguments, const SweepOptions& options,
                              const std::vector<Assignment>& assignments);

}  // namespace clsweep::cli
