// The first pass of the sum of a: one partial result a workgroup.
#define INPUTS 1
#define STORES 0
#include "stream.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return a;
}

KERNEL void sum(global const real* restrict a, global real* restrict partials, local real* scratch,
                ulong first, ulong count) {
  reduce_group(stream(partials, a, a, first, count), partials, scratch);
}
