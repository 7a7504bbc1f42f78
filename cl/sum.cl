// The sum of a.
#define INPUTS 1
#define STORES 0
#include "stream.cl"
#include "finish.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return a;
}

KERNEL void sum(global const real* restrict a, global real* partials, local real* scratch,
                ulong first, ulong count PATTERN_PARAMETERS FINISH_PARAMETERS) {
  FINISH(stream(partials, a, a, first, count PATTERN_ARGUMENTS));
}
