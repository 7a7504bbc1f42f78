#pragma once
// Searches the launches of captured kernels, and puts what it finds into their rows.

#include "search/options.hpp"
#include "studies/program/capturing.hpp"

namespace clsweep::capture {

inline constexpr const char* search_file = "sweep.csv";

// The program decides what its kernels are and what they work on.
SweepOptions search_options(Arguments arguments);

// Writes `search_file`.
Outcome search_launches(Capture& capture);

}  // namespace clsweep::capture
