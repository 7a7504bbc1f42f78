#pragma once
// Has captured kernels replayed in workers, and puts what those find into their rows.

#include "search/options.hpp"
#include "studies/program/capturing.hpp"

namespace clsweep::capture {

inline constexpr const char* search_file = "sweep.csv";

// The program decides what its kernels are and what they work on.
SweepOptions search_options(Arguments arguments);

// Both write the heavy kernels' files and the list. Outcome::own_fault has been reported.
Outcome save_kernels(Capture& capture);
// This writes `search_file` too, if it measures anything, and keeps to the budget.
Outcome search_launches(Capture& capture);

}  // namespace clsweep::capture
