#pragma once
// Checks one launch on the device. docs/method.md says what each check guarantees.

#include "opencl/bound_kernel.hpp"

namespace clsweep::opencl {

// Leaves the inputs as it found them, unless it throws.
measure::Check check_launch(BoundKernel& bound, SupportProgram& support, measure::Window window);

}  // namespace clsweep::opencl
