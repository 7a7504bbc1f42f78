#pragma once
// Searches the launches of captured kernels, and puts what it finds into their rows.

#include "search/options.hpp"
#include "studies/program/capturing.hpp"
#include "studies/program/trials.hpp"

namespace clsweep::capture {

inline constexpr const char* search_file = "sweep.csv";

// The program decides what its kernels are and what they work on.
SweepOptions search_options(Arguments arguments);

// A kernel whose files are written, and whose launches can be checked.
struct SavedKernel {
  std::size_t row;
  std::vector<SavedCall> calls;  // The first is the one in its files.
  LaunchRules rules;
};

std::vector<SavedKernel> save_kernels(Capture& capture);

// Writes `search_file`.
Outcome search_launches(Capture& capture, const std::vector<SavedKernel>& kernels);

}  // namespace clsweep::capture
