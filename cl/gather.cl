// c[i] = a[index[i]]
#define INPUTS 1
#define STORES 1
#define READ_BY_INDEX
#include "stream.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return a;
}

KERNEL void gather(global real* restrict c, global const real* restrict a, global const uint* restrict index,
                   ulong first, ulong count) {
  stream(c, a, a, first, count, index);
}
