// The first pass of the largest |a - b|: one partial result a workgroup.
#define INPUTS 2
#define STORES 0
#define REDUCE_MAX
#include "stream.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return fabs(a - b);
}

KERNEL void maxdiff(global const real* restrict a, global const real* restrict b,
                    global real* restrict partials, local real* scratch, ulong first, ulong count) {
  reduce_group(stream(partials, a, b, first, count), partials, scratch);
}
