#pragma once

// A sweep or a search on each chosen device, through the runner.

#include "measure/array_size.hpp"
#include "run/supervisor.hpp"
#include "search/options.hpp"
#include "search/sweep.hpp"

namespace clsweep {

// As `supervised`, with the options of each try.
Outcome supervised_sweep(const Arguments& arguments, const std::function<Outcome(SweepOptions&)>& measure);

// Works out what each device is to measure and where its rows go, and refuses what cannot be done, before
// anything is measured or written.
Run plan_sweep(const Arguments& arguments, SweepOptions& options, const std::optional<std::string>& output,
               Purpose purpose);

// The request has the job's array sizes.
using SweepWork = std::function<void(Sampler&, const Request&, const DeviceInfo&, const Journal&)>;

struct SweepResult {
  std::vector<Row> rows;  // Those of a resumed run's earlier part too.
  Outcome outcome = Outcome::success;
};

// Also throws InputError for a user's kernel that does not compile.
SweepResult measure_sweep(const Run& run, const SweepOptions& options, const SweepWork& work);

// The work of `sweep` and `profile`.
SweepResult measure_grid(const Run& run, const SweepOptions& options);

}  // namespace clsweep
