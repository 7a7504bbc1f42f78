// Kernels that show what a transfer left in a buffer.
#include "offload_touch.cl"

// As `random_word` of src/studies/offload/job.hpp.
uint link_word(uint index, uint seed) {
  uint word = index * 0x9E3779B1U + seed;
  word = (word ^ (word >> 16)) * 0x85EBCA6BU;
  word = (word ^ (word >> 13)) * 0xC2B2AE35U;
  return word ^ (word >> 16);
}

kernel void offload_fill(global uint* words, uint count, uint seed) {
  const uint i = get_global_id(0);
  if (i < count)
    words[i] = link_word(i, seed);
}

// Both flags start at zero. The first shows that this kernel ran, the second that a word differs.
kernel void offload_compare(global const uint* words, uint count, uint seed, global uint* flags) {
  const uint i = get_global_id(0);
  if (i == count - 1)
    flags[0] = 1;
  if (i < count && words[i] != link_word(i, seed))
    atomic_or(flags + 1, 1U);
}
