// Pseudo-random values from an element's index, so that no memory system can compress an array of them.
#ifndef CLSWEEP_RANDOM
#define CLSWEEP_RANDOM
#include "types.cl"

// Magnitudes span 2^EXPONENT_BITS powers of two from 2^LOWEST_EXPONENT. By default no sum or product of
// two overflows or becomes denormal, which is slow on CPUs.
#ifndef EXPONENT_BITS
#define EXPONENT_BITS 6
#define LOWEST_EXPONENT (-32)
#endif

// Cheap enough to run at the speed of memory.
INLINE uintv scramble(uintv x) {
  x *= 0x9E3779B1u;
  return (x ^ (x >> 15)) * 0x85EBCA77u;
}

INLINE realv real_from_bits(uintv bits) {
#if TYPE_DOUBLE
  const ulong kept = (1UL << 63) | ((1UL << (52 + EXPONENT_BITS)) - 1);
  return as_realv((upsample(bits, scramble(bits)) & kept) + ((ulong)(1023 + LOWEST_EXPONENT) << 52));
#else
  const uint kept = (1u << 31) | ((1u << (23 + EXPONENT_BITS)) - 1);
  return as_realv((bits & kept) + ((uint)(127 + LOWEST_EXPONENT) << 23));
#endif
}

// What `write` stores in the vector that starts at this element.
INLINE realv written_value(ulong index) {
  union {
    uintv all;
    uint lane[WIDTH];
  } offsets;
#pragma unroll
  for (uint lane = 0; lane < WIDTH; ++lane)
    offsets.lane[lane] = lane;
  return real_from_bits(scramble(offsets.all + (uint)index));
}

#endif
