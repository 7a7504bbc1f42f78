#pragma once
// The JSON of `offload`, which docs/offload.md describes.

#include <span>
#include <string>
#include <string_view>

#include "core/offload_study.hpp"

namespace clsweep::record {

std::string offload_json(std::span<const offload::Finding> findings, const DeviceInfo& device,
                         Privacy privacy);

// What `offload --run-only` prints: one run's times or, if its result was wrong, how.
struct OffloadRun {
  offload::PhaseTimes phases;
  Status status = Status::ok;
  std::string note;
};

std::string offload_run_json(const OffloadRun& run);

// Nothing unless a line of the text is such a run: a driver may have printed lines of its own.
std::optional<OffloadRun> find_offload_run(std::string_view output);

}  // namespace clsweep::record
