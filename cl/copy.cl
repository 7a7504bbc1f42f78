// c = a
#define INPUTS 1
#define STORES 1
#include "stream.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return a;
}

KERNEL void copy(global real* restrict c, global const real* restrict a,
                 ulong first, ulong count PATTERN_PARAMETERS) {
  stream(c, a, a, first, count PATTERN_ARGUMENTS);
}
