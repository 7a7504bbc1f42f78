// What becomes of each group's result: -D FINISH_LAST_GROUP or FINISH_ATOMIC make one number of them in the same
// launch, and otherwise they stay in `partials`. A kernel ends its parameters with FINISH_PARAMETERS, and its work
// with FINISH. Its `partials` must not be `restrict`, which would let a compiler move their store past a fence.
// The result and what a launch leaves for the next have places in `partials` too, since every further buffer among
// its arguments makes a launch dearer.
#include "reduce.cl"

#if defined(FINISH_LAST_GROUP)
// Counts this group in, after its earlier stores. The group that comes last sees those of all the others, and
// leaves the count at zero for the next launch.
INLINE bool arrives_last(global uint* arrived) {
#ifdef PTX_FENCE
  // NVIDIA's mem_fence orders nothing between groups.
  __asm__ volatile("membar.gl;" : : : "memory");
  if (atomic_inc(arrived) != get_num_groups(0) - 1)
    return false;
  __asm__ volatile("membar.gl;" : : : "memory");
  atomic_xchg(arrived, 0);
#else
  volatile global atomic_uint* count = (volatile global atomic_uint*)arrived;
  if (atomic_fetch_add_explicit(count, 1u, memory_order_acq_rel, memory_scope_device) != get_num_groups(0) - 1)
    return false;
  atomic_store_explicit(count, 0u, memory_order_relaxed, memory_scope_device);
#endif
  return true;
}

// No group waits for another, so it does not matter how many run at once.
INLINE void finish_in_last_group(real value, global real* partials, local real* scratch, global real* total,
                                 global uint* arrived) {
  value = fold_group(value, scratch);
  if (get_num_groups(0) > 1) {
    if (get_local_id(0) == 0) {
      partials[get_group_id(0)] = value;
      scratch[0] = arrives_last(arrived) ? 1 : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (scratch[0] == 0)
      return;
    value = fold_partials(partials, get_num_groups(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    value = fold_group(value, scratch);
  }
  if (get_local_id(0) == 0)
    *total = value;
}

#define FINISH_PARAMETERS , uint total, uint arrived
#define FINISH(mine) finish_in_last_group(mine, partials, scratch, partials + total, (global uint*)(partials + arrived))

#elif defined(FINISH_ATOMIC)
#if defined(PTX_ADD) && !defined(REDUCE_MAX)
INLINE void fold_into(global real* total, real value) {
#if TYPE_DOUBLE
  __asm__ volatile("red.global.add.f64 [%0], %1;" : : "l"((ulong)total), "d"(value) : "memory");
#else
  // It takes a subnormal number for zero.
  __asm__ volatile("red.global.add.f32 [%0], %1;" : : "l"((ulong)total), "f"(value) : "memory");
#endif
}
#else
#if TYPE_DOUBLE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define EXCHANGE_IF atom_cmpxchg
#else
#define EXCHANGE_IF atomic_cmpxchg
#endif

// OpenCL has no atomics on floating-point numbers, so this exchanges their bits until no other group came between.
INLINE void fold_into(global real* total, real value) {
  WORD seen = 0, expected;
  do {
    expected = seen;
    const real folded = FOLD(as_real(expected), value);
    seen = EXCHANGE_IF((volatile global WORD*)total, expected, as_word(folded));
  } while (seen != expected);
}
#endif

// `total` must start at zero. Clearing the next launch's here saves a command between the two.
INLINE void finish_by_atomic(real value, local real* scratch, global real* total, global real* next_total) {
  value = fold_group(value, scratch);
  if (get_local_id(0) == 0)
    fold_into(total, value);
  if (get_global_id(0) == 0)
    *next_total = 0;
}

#define FINISH_PARAMETERS , uint total, uint next_total
#define FINISH(value) finish_by_atomic(value, scratch, partials + total, partials + next_total)

#else
#define FINISH_PARAMETERS
#define FINISH(value) reduce_group(value, partials, scratch)
#endif
