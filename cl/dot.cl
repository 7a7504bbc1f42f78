// The first pass of the dot product of a and b: one partial result a workgroup.
#define INPUTS 2
#define STORES 0
#include "stream.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return a * b;
}

KERNEL void dot_product(global const real* restrict a, global const real* restrict b,
                        global real* restrict partials, local real* scratch, ulong first, ulong count) {
  reduce_group(stream(partials, a, b, first, count), partials, scratch);
}
