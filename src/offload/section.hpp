#pragma once

#include <span>

#include "offload/survey.hpp"
#include "render/html.hpp"

namespace clsweep::offload {

// The report's part on offloading: the verdicts, both figures, and each job's tables.
Section offload_section(std::span<const Finding> findings);

}  // namespace clsweep::offload
