// One fused pass of the five-point Jacobi iteration: c is the mean of a's four neighbours, and each group's
// partial result is its largest change. The array is a grid of COLUMNS elements a row whose edges are fixed.
#define REDUCE_MAX
#include "access.cl"
#include "finish.cl"
#include "walk.cl"

#define COLUMNS 4096

INLINE real relaxed(global const real* a, ulong i, ulong length) {
  const bool edge = i < COLUMNS || i + COLUMNS >= length || i % COLUMNS == 0 || i % COLUMNS == COLUMNS - 1;
  return edge ? a[i] : (real)0.25f * ((a[i - 1] + a[i + 1]) + (a[i - COLUMNS] + a[i + COLUMNS]));
}

// The same for the vector that starts at element i and holds `centre`.
INLINE realv relaxed_vector(global const real* a, realv centre, ulong i, ulong length) {
  Lanes here, result;
  if (i < COLUMNS || i + WIDTH + COLUMNS > length) {
#pragma unroll
    for (int lane = 0; lane < WIDTH; ++lane)
      result.lane[lane] = relaxed(a, i + lane, length);
    return result.all;
  }
  here.all = centre;
#pragma unroll
  for (int lane = 0; lane < WIDTH; ++lane)
    result.lane[lane] = (lane == 0 ? a[i - 1] : here.lane[max(lane - 1, 0)]) +
                        (lane == WIDTH - 1 ? a[i + WIDTH] : here.lane[min(lane + 1, WIDTH - 1)]);
  const realv vertical =
      load((global const realv*)(a + i - COLUMNS)) + load((global const realv*)(a + i + COLUMNS));
  result.all = (real)0.25f * (result.all + vertical);
  if (i % COLUMNS == 0)
    result.lane[0] = here.lane[0];
  if ((i + WIDTH) % COLUMNS == 0)
    result.lane[WIDTH - 1] = here.lane[WIDTH - 1];
  return result.all;
}

KERNEL void jacobi(global real* restrict c, global const real* restrict a, global real* partials,
                   local real* scratch, ulong first, ulong count, ulong length FINISH_PARAMETERS) {
  Walk walk = walk_over(count / WIDTH);
  realv change = (realv)0;
  AS_WRITTEN
  for (; walk.next < walk.end; walk.next += UNROLL * walk.step) {
    realv centre[UNROLL];
#pragma unroll
    for (int u = 0; u < UNROLL; ++u)
      if (walk.next + u * walk.step < walk.end)
        centre[u] = load((global const realv*)(a + first) + walk.next + u * walk.step);
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) {
      const ulong vector = walk.next + u * walk.step;
      if (vector < walk.end) {
        const realv result = relaxed_vector(a, centre[u], first + vector * WIDTH, length);
        store(result, (global realv*)(c + first) + vector);
        change = FOLD_VECTORS(change, fabs(result - centre[u]));
      }
    }
  }
  real largest = fold_lanes(change);
  if (get_global_id(0) == 0) {
    for (ulong i = first + count / WIDTH * WIDTH; i < first + count; ++i) {
      c[i] = relaxed(a, i, length);
      largest = FOLD(largest, fabs(c[i] - a[i]));
    }
  }
  FINISH(largest);
}
