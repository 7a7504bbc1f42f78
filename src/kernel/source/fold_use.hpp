#pragma once

#include "kernel/source/clang.hpp"
#include "kernel/source/data_flow.hpp"

namespace clsweep {

// Whether the launch can decide which work-item takes a term of a reduction, but nothing about the term.
bool only_folds(const ParsedSource& source, const DataFlow& flow);

}  // namespace clsweep
