#include "studies/offload/host_loops.hpp"

#include <bit>
#include <cmath>

#if defined(__x86_64__) && defined(__GLIBC__)
#define CLSWEEP_FOR_THIS_MACHINE __attribute__((target_clones("avx512f", "avx2", "default")))
#ifndef __clang__
// The C library has vector forms of these, but declares them only under -ffast-math. Clang is told of them by
// -fveclib.
extern "C" {
__attribute__((simd("notinbranch"))) float expf(float) noexcept;
__attribute__((simd("notinbranch"))) float sinf(float) noexcept;
}
#endif
#else
#define CLSWEEP_FOR_THIS_MACHINE
#endif

namespace clsweep::offload {

CLSWEEP_FOR_THIS_MACHINE
void random_floats(float* values, std::size_t count, std::uint64_t first, Seed seed) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<float>(static_cast<int>(random_word(first + i, seed) >> 8)) * 0x1p-24F;
}

CLSWEEP_FOR_THIS_MACHINE
void random_doubles(double* values, std::size_t count, std::uint64_t first, Seed seed) {
  // Not a power of two, so that the whole mantissa is in use.
  constexpr double scale = 1 / 2147483659.0;
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<int>(random_word(first + i, seed) >> 1) * scale;
}

CLSWEEP_FOR_THIS_MACHINE
void add_floats(float* c, const float* a, const float* b, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    c[i] = a[i] + b[i];
}

CLSWEEP_FOR_THIS_MACHINE
void expsin_floats(float* b, const float* a, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    b[i] = expf(sinf(a[i]));
}

CLSWEEP_FOR_THIS_MACHINE
void add_scaled(double* row, double scale, const double* y, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    row[i] += scale * y[i];
}

CLSWEEP_FOR_THIS_MACHINE
float relax_points(float* next, const float* row, std::size_t pitch, std::size_t count) {
  const float* left = row - 1;
  const float* above = row - pitch;
  // Magnitudes order as their bits do, and a maximum of integers vectorises without -ffast-math.
  std::int32_t largest = 0;
#pragma omp simd reduction(max : largest)
  for (std::size_t i = 0; i < count; ++i) {
    // Summed in the kernel's order, so that both give the same bits.
    const float mean = 0.25F * ((left[i] + row[i + 1]) + (above[i] + row[i + pitch]));
    const auto change = std::bit_cast<std::int32_t>(std::fabs(mean - row[i]));
    next[i] = mean;
    largest = change > largest ? change : largest;
  }
  return std::bit_cast<float>(largest);
}

}  // namespace clsweep::offload
