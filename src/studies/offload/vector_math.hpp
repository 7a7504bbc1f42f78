#pragma once
// sin and exp in a form that compilers vectorise, for systems whose C library has none. A scalar baseline
// is seven times as slow, and would make offloading look better than it is.

#include <bit>
#include <cstdint>

namespace clsweep::offload {

// Adding it rounds a float to a whole number, which then stands in the low bits.
inline constexpr float rounder = 0x1.8p23F;

// For |x| < 8192. Takes off k times pi, in three parts whose products are exact, and sums Taylor's series.
inline float vector_sin(float x) {
  const float rounded = x * 0.318309886F + rounder;
  const float k = rounded - rounder;
  const float r = ((x - k * 3.140625F) - k * 9.67502594e-4F) - k * 1.50995799e-7F;
  const float s = r * r;
  const float sine =
      r +
      r * s * (-1.F / 6 + s * (1.F / 120 + s * (-1.F / 5040 + s * (1.F / 362880 - s * (1 / 39916800.F)))));
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(sine) ^ std::bit_cast<std::uint32_t>(rounded)
                                                                       << 31);
}

// For |x| < 87. Takes off k times ln 2, sums Taylor's series, and adds k to the exponent.
inline float vector_exp(float x) {
  const float rounded = x * 1.44269504F + rounder;
  const float k = rounded - rounder;
  const float r = (x - k * 0.693359375F) + k * 2.12194440e-4F;
  const float power =
      1 + r * (1 + r * (1.F / 2 + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r * (1.F / 720))))));
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(power) +
                              (std::bit_cast<std::uint32_t>(rounded) << 23));
}

}  // namespace clsweep::offload
