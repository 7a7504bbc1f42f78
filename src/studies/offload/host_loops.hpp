#pragma once
// The inner loops of the host baseline, for one thread. Each is compiled for several instruction sets, of
// which the machine's best is chosen when the program starts.

#include <cstddef>
#include <cstdint>

#include "studies/offload/job.hpp"

namespace clsweep::offload {

// Values in [0, 1), from the words of the seed's stream that begin at `first`.
void random_floats(float* values, std::size_t count, std::uint64_t first, Seed seed);
void random_doubles(double* values, std::size_t count, std::uint64_t first, Seed seed);

void add_floats(float* c, const float* a, const float* b, std::size_t count);
void expsin_floats(float* b, const float* a, std::size_t count);
void add_scaled(double* row, double scale, const double* y, std::size_t count);

// Averages the four neighbours of `count` points of a row, and returns the largest change.
float relax_points(float* next, const float* row, std::size_t pitch, std::size_t count);

}  // namespace clsweep::offload
