// The reduction of a workgroup of any size: a sum or, with REDUCE_MAX defined, the largest of values that are
// not negative. Zero is the identity of both.
#ifndef CLSWEEP_REDUCE
#define CLSWEEP_REDUCE
#include "types.cl"

#ifdef REDUCE_MAX
#define FOLD(a, b) max(a, b)
#else
#define FOLD(a, b) ((a) + (b))
#endif

INLINE real fold_lanes(realv values) {
  Lanes lanes;
  lanes.all = values;
  real total = lanes.lane[0];
#pragma unroll
  for (int lane = 1; lane < WIDTH; ++lane)
    total = FOLD(total, lanes.lane[lane]);
  return total;
}

// Stores the group's result at its index in `partials`. `scratch` has a place for each work-item.
// Two steps rather than a tree: CPU runtimes compile a barrier inside a loop slowly, and run it slowly.
INLINE void reduce_group(real value, global real* partials, local real* scratch) {
  const uint item = get_local_id(0), size = get_local_size(0);
  const uint columns = size > 256 ? 32 : 16;
  scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < columns) {
    real column = scratch[item];
    for (uint other = item + columns; other < size; other += columns)
      column = FOLD(column, scratch[other]);
    scratch[item] = column;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    real total = scratch[0];
    for (uint other = 1; other < min(columns, size); ++other)
      total = FOLD(total, scratch[other]);
    partials[get_group_id(0)] = total;
  }
}

#ifdef SECOND_PASS
// One group folds the first pass's partial results into total[0].
kernel void clsweep_second_pass(global const real* partials, global real* total, local real* scratch,
                                ulong count) {
  const ulong vectors = count / WIDTH, size = get_local_size(0);
  realv folded = (realv)0;
  // A lone group waits out every round's latency, so a round loads much.
  for (ulong i = get_local_id(0); i < vectors; i += 4 * size) {
    realv loaded[4];
#pragma unroll
    for (int u = 0; u < 4; ++u)
      loaded[u] = i + u * size < vectors ? ((global const realv*)partials)[i + u * size] : (realv)0;
    folded = FOLD(folded, FOLD(FOLD(loaded[0], loaded[1]), FOLD(loaded[2], loaded[3])));
  }
  real mine = fold_lanes(folded);
  for (ulong i = vectors * WIDTH + get_local_id(0); i < count; i += size)
    mine = FOLD(mine, partials[i]);
  reduce_group(mine, total, scratch);
}
#endif

#endif
