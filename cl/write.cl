// c = pseudo-random values: some GPUs compress a constant on its way to memory.
#define INPUTS 0
#define STORES 1
#include "random.cl"
#include "stream.cl"

INLINE realv element(realv a, realv b, ulong index) {
  return written_value(index);
}

KERNEL void write(global real* restrict c, ulong first, ulong count) {
  stream(c, c, c, first, count);
}
