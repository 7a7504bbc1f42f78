// The reduction of a workgroup of any size: a sum or, with REDUCE_MAX defined, the largest of values that are
// not negative. Zero is the identity of both, and a NaN among the values makes both NaN.
#ifndef CLSWEEP_REDUCE
#define CLSWEEP_REDUCE
#include "types.cl"

#ifdef REDUCE_MAX
// A maximum of floating-point numbers drops a NaN, so that a diverged solver would look converged. As unsigned
// integers, the bits of numbers that are not negative keep their order, and those of a NaN come above them all.
#define FOLD(a, b) as_real(max(as_word(a), as_word(b)))
#define FOLD_VECTORS(a, b) as_realv(max(as_wordv(a), as_wordv(b)))
#else
#define FOLD(a, b) ((a) + (b))
#define FOLD_VECTORS(a, b) ((a) + (b))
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

#if defined(FOLD_BY_SHUFFLES) || defined(FOLD_BY_SUB_GROUPS)
#ifdef FOLD_BY_SHUFFLES
// NVIDIA's OpenCL has no sub-groups, but its PTX has shuffles. Every warp must be full.
#define SUB_GROUP (get_local_id(0) / 32)
#define SUB_GROUPS (get_local_size(0) / 32)
#define SUB_GROUP_ITEM (get_local_id(0) % 32)
#define SUB_GROUP_SIZE 32

INLINE uint shuffled(uint bits, uint distance) {
  uint other;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(other) : "r"(bits), "r"(distance));
  return other;
}

INLINE real fold_sub_group(real value) {
#pragma unroll
  for (uint distance = 16; distance > 0; distance /= 2) {
#if TYPE_DOUBLE
    const uint2 bits = as_uint2(value);
    const real other = as_double((uint2)(shuffled(bits.x, distance), shuffled(bits.y, distance)));
#else
    const real other = as_float(shuffled(as_uint(value), distance));
#endif
    value = FOLD(value, other);
  }
  return value;
}
#else
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define SUB_GROUP get_sub_group_id()
#define SUB_GROUPS get_num_sub_groups()
#define SUB_GROUP_ITEM get_sub_group_local_id()
#define SUB_GROUP_SIZE get_sub_group_size()
#ifdef REDUCE_MAX
#define fold_sub_group(value) as_real(sub_group_reduce_max(as_word(value)))
#else
#define fold_sub_group sub_group_reduce_add
#endif
#endif

// Gives the group's result to its first work-item. `scratch` has a place for each work-item.
INLINE real fold_group(real value, local real* scratch) {
  value = fold_sub_group(value);
  if (SUB_GROUP_ITEM == 0)
    scratch[SUB_GROUP] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  real total = 0;
  if (SUB_GROUP == 0) {
    for (uint other = SUB_GROUP_ITEM; other < SUB_GROUPS; other += SUB_GROUP_SIZE)
      total = FOLD(total, scratch[other]);
    total = fold_sub_group(total);
  }
  return total;
}
#else
// Gives the group's result to its first work-item. `scratch` has a place for each work-item.
// Two steps rather than a tree: CPU runtimes compile a barrier inside a loop slowly, and run it slowly.
INLINE real fold_group(real value, local real* scratch) {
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
  real total = 0;
  if (item == 0) {
    total = scratch[0];
    for (uint other = 1; other < min(columns, size); ++other)
      total = FOLD(total, scratch[other]);
  }
  return total;
}
#endif

// Stores the group's result at its index in `partials`.
INLINE void reduce_group(real value, global real* partials, local real* scratch) {
  const real total = fold_group(value, scratch);
  if (get_local_id(0) == 0)
    partials[get_group_id(0)] = total;
}

#if defined(SECOND_PASS) || defined(FINISH_LAST_GROUP)
// This work-item's share of `count` partial results, where one group takes them all.
INLINE real fold_partials(global const real* partials, ulong count) {
  const ulong vectors = count / WIDTH, size = get_local_size(0);
  realv folded = (realv)0;
  // A lone group waits out every round's latency, so a round loads much.
  for (ulong i = get_local_id(0); i < vectors; i += 4 * size) {
    realv loaded[4];
#pragma unroll
    for (int u = 0; u < 4; ++u)
      loaded[u] = i + u * size < vectors ? ((global const realv*)partials)[i + u * size] : (realv)0;
    folded = FOLD_VECTORS(folded, FOLD_VECTORS(FOLD_VECTORS(loaded[0], loaded[1]), FOLD_VECTORS(loaded[2], loaded[3])));
  }
  real mine = fold_lanes(folded);
  for (ulong i = vectors * WIDTH + get_local_id(0); i < count; i += size)
    mine = FOLD(mine, partials[i]);
  return mine;
}
#endif

#ifdef SECOND_PASS
// One group folds the first pass's partial results into total[0].
kernel void clsweep_second_pass(global const real* partials, global real* total, local real* scratch,
                                ulong count) {
  reduce_group(fold_partials(partials, count), total, scratch);
}
#endif

#endif
