// Rewrites a kernel so that each of its accesses goes through cl/observe.cl.
#pragma once

#include <string>
#include <vector>

#include "kernel/source/launch_use.hpp"

namespace clsweep {

// The copy takes the kernel's arguments, then a plan, a log, a sample, and a shadow for each array. An access
// goes by its index in `sites`. Functions that the entry does not reach are left out. Throws NotObserved.
std::string instrumented(const ParsedSource& source, const DataFlow& flow,
                         const std::vector<ArrayUse>& arrays, const std::vector<const Node*>& sites,
                         const std::vector<KernelTask>& tasks);

}  // namespace clsweep
