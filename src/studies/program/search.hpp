#pragma once
// Searches the launches of captured kernels, and puts what it finds into their rows.

#include "search/options.hpp"
#include "studies/program/capturing.hpp"

namespace clsweep::capture {

inline constexpr const char* search_file = "sweep.csv";

// The program decides what its kernels are and what they work on.
SweepOptions search_options(Arguments arguments);

// Writes `search_file`.
Outcome search_launches(const Capture& capture);

// From the search's rows to advice that has stood further trials.
void advise(Capture& capture, std::span<const Row> rows);

}  // namespace clsweep::capture
