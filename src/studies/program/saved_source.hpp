// The source of a saved call's kernel.
#pragma once

#include "kernel/spec/kernel.hpp"
#include "studies/program/saved_call.hpp"

namespace clsweep::capture {

// With its headers in it, so that the folder stands alone, and as yet no arguments. Throws InputError.
DescribedSource source_of(const SavedCall& call);

}  // namespace clsweep::capture
