#pragma once
// The JSON of `offload`, which docs/offload.md describes.

#include <string>
#include <string_view>

#include "base/json.hpp"
#include "offload/survey.hpp"

namespace clsweep::offload {

Json finding_json(const Finding& finding);

// What `offload --run-only` prints: one run's times or, if its result was wrong, how.
struct OffloadRun {
  PhaseTimes phases;
  Status status = Status::ok;
  std::string note;
};

std::string offload_run_json(const OffloadRun& run);

// Nothing unless a line of the text is such a run: a driver may have printed lines of its own.
std::optional<OffloadRun> find_offload_run(std::string_view output);

}  // namespace clsweep::offload
