#pragma once
// Checks one launch on the device. docs/method.md says what each check guarantees.

#include "kernel/bound_kernel.hpp"

namespace clsweep {

// Leaves the inputs as it found them, unless it throws.
Check check_launch(BoundKernel& bound, SupportProgram& support, Window window);

}  // namespace clsweep
