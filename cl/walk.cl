// Which vectors a work-item takes: -D LAYOUT_STRIDED, LAYOUT_CONTIGUOUS or LAYOUT_BLOCKED.
#ifndef CLSWEEP_WALK
#define CLSWEEP_WALK
#include "types.cl"

// The vectors next, next + step, ... short of end.
typedef struct {
  ulong next, step, end;
} Walk;

INLINE ulong share_of(ulong vectors, ulong takers, ulong multiple) {
  return ((vectors + takers - 1) / takers + multiple - 1) / multiple * multiple;
}

INLINE Walk walk_over(ulong vectors) {
  Walk walk;
#if defined(LAYOUT_CONTIGUOUS)
  const ulong run = share_of(vectors, get_global_size(0), 1);
  walk.next = get_global_id(0) * run;
  walk.step = 1;
  walk.end = min(walk.next + run, vectors);
#elif defined(LAYOUT_BLOCKED)
  // Runs start on whole cache lines.
  const ulong run = share_of(vectors, get_num_groups(0), 32);
  const ulong start = get_group_id(0) * run;
  walk.next = start + get_local_id(0);
  walk.step = get_local_size(0);
  walk.end = min(start + run, vectors);
#else
  walk.next = get_global_id(0);
  walk.step = get_global_size(0);
  walk.end = vectors;
#endif
  return walk;
}

#endif
