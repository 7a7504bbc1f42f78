#pragma once

#include <span>

#include "core/offload_study.hpp"
#include "present/html.hpp"

namespace clsweep::present {

// The report's part on offloading: the verdicts, both figures, and each job's tables.
Section offload_section(std::span<const offload::Finding> findings);

}  // namespace clsweep::present
