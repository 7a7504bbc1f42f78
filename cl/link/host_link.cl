// Kernels that show what a transfer left in a buffer.
#include "random_word.cl"
#include "touch_pages.cl"

kernel void fill_words(global uint* words, uint count, uint seed) {
  const uint i = get_global_id(0);
  if (i < count)
    words[i] = random_word(i, seed);
}

// Both flags start at zero. The first shows that this kernel ran, the second that a word differs.
kernel void compare_words(global const uint* words, uint count, uint seed, global uint* flags) {
  const uint i = get_global_id(0);
  if (i == count - 1)
    flags[0] = 1;
  if (i < count && words[i] != random_word(i, seed))
    atomic_or(flags + 1, 1U);
}
