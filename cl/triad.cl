// c = a + 2 b. Doubling is exact, so the result is the same with and without a fused multiply-add.
#define INPUTS 2
#define STORES 1
#include "stream.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return a + (real)2 * b;
}

KERNEL void triad(global real* restrict c, global const real* restrict a, global const real* restrict b,
                  ulong first, ulong count PATTERN_PARAMETERS) {
  stream(c, a, b, first, count PATTERN_ARGUMENTS);
}
