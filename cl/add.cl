// c = a + b
#define INPUTS 2
#define STORES 1
#include "stream.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return a + b;
}

KERNEL void add(global real* restrict c, global const real* restrict a, global const real* restrict b,
                ulong first, ulong count PATTERN_PARAMETERS) {
  stream(c, a, b, first, count PATTERN_ARGUMENTS);
}
