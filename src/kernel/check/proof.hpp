// Whether another launch of a program's kernel computes what the program's own does, by the rules of
// docs/capture.md. Equal outputs are a further condition, and alone prove nothing.
#pragma once

#include <functional>
#include <optional>

#include "kernel/check/observed_launch.hpp"
#include "point/measurement.hpp"

namespace clsweep {

// `observe` gives the other launch's observation, and is called only if the source does not suffice.
std::optional<HoldsFor> prove_launch(const Kernel& kernel, const KernelReading& reading, const Point& own,
                                     const Observation& of_own, const Point& other,
                                     const std::function<const Observation&()>& observe);

}  // namespace clsweep
