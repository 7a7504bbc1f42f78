#pragma once
// Searches the launches of captured kernels, and puts what it finds into their rows.

#include "search/options.hpp"
#include "studies/program/capturing.hpp"

namespace clsweep::capture {

inline constexpr const char* search_file = "sweep.csv";

// Returns in two processes, as `supervised` does. Only the child gets an outcome, with which it is to end.
std::optional<Outcome> search_launches(Capture& capture, const SweepOptions& options,
                                       std::optional<Seconds> budget);

// From the search's rows to advice that has stood further trials.
void advise(Capture& capture, std::span<const Row> rows);

}  // namespace clsweep::capture
