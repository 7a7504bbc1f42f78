// The options of a program's build that may give the size of its group, as -D WGS=256.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernel/spec/kernel.hpp"

namespace clsweep::capture {

// A few guesses at which macros follow the captured launch, by their values. Each needs a trial.
std::vector<std::vector<TiedMacro>> size_macro_guesses(const Descriptor& kernel);

// With these macros in the place of their options. Nothing unless those give the captured launch's values.
std::optional<DescribedSource> with_tied(DescribedSource kernel, std::span<const TiedMacro> macros);

}  // namespace clsweep::capture
