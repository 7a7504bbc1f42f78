// The dot product of a and b.
#define INPUTS 2
#define STORES 0
#include "stream.cl"
#include "finish.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return a * b;
}

KERNEL void dot_product(global const real* restrict a, global const real* restrict b,
                        global real* partials, local real* scratch,
                        ulong first, ulong count PATTERN_PARAMETERS FINISH_PARAMETERS) {
  FINISH(stream(partials, a, b, first, count PATTERN_ARGUMENTS));
}
