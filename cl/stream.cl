// One pass over a window of up to two inputs, with UNROLL loads in flight for each. The including file defines
// INPUTS (0 to 2), STORES (1 to store each result, 0 to fold them) and `element`.
#define CLSWEEP_STREAM  // Tells the host that the kernel takes widths, unrolls and layouts.
#include "access.cl"
#include "reduce.cl"
#include "walk.cl"

// The result for the inputs' vectors that start at `index`.
INLINE realv element(realv a, realv b, ulong index);

// `whole` says that all UNROLL vectors lie inside the walk; it is a constant wherever this is inlined.
INLINE realv take_round(global realv* out, global const realv* a, global const realv* b, ulong first,
                        Walk walk, bool whole) {
  realv from_a[UNROLL], from_b[UNROLL];
#pragma unroll
  for (int u = 0; u < UNROLL; ++u) {
    const ulong i = walk.next + u * walk.step;
    from_a[u] = from_b[u] = (realv)0;
    if (INPUTS > 0 && (whole || i < walk.end))
      from_a[u] = load(a + i);
    if (INPUTS > 1 && (whole || i < walk.end))
      from_b[u] = load(b + i);
  }
  realv folded = (realv)0;
#pragma unroll
  for (int u = 0; u < UNROLL; ++u) {
    const ulong i = walk.next + u * walk.step;
    const realv result = element(from_a[u], from_b[u], first + i * WIDTH);
    if (STORES && (whole || i < walk.end))
      store(result, out + i);
    folded = u == 0 ? result : FOLD_VECTORS(folded, result);
  }
  return folded;
}

INLINE bool has_whole_round(Walk walk) {
  return walk.next + (UNROLL - 1) * walk.step < walk.end;
}

// Takes all whole rounds of a reduction, of which there is at least one. A vector is folded a round after it is
// loaded: otherwise NVIDIA's assembler saves registers by keeping only about four loads in flight.
INLINE realv fold_rounds(global const realv* a, global const realv* b, ulong first, Walk* walk) {
  realv from_a[UNROLL], from_b[UNROLL];
#pragma unroll
  for (int u = 0; u < UNROLL; ++u) {
    from_a[u] = load(a + walk->next + u * walk->step);
    from_b[u] = INPUTS > 1 ? load(b + walk->next + u * walk->step) : (realv)0;
  }
  const ulong round = UNROLL * walk->step;
  realv folded = (realv)0;
  AS_WRITTEN
  for (walk->next += round; has_whole_round(*walk); walk->next += round) {
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) {
      const ulong i = walk->next + u * walk->step;
      folded = FOLD_VECTORS(folded, element(from_a[u], from_b[u], first + (i - round) * WIDTH));
      from_a[u] = load(a + i);
      if (INPUTS > 1)
        from_b[u] = load(b + i);
    }
  }
#pragma unroll
  for (int u = 0; u < UNROLL; ++u)
    folded = FOLD_VECTORS(folded,
                          element(from_a[u], from_b[u], first + (walk->next + u * walk->step - round) * WIDTH));
  return folded;
}

// Takes this work-item's share of the `count` elements from `first`, which is a multiple of WIDTH, and
// returns its results folded. Arrays that the kernel lacks are never touched.
INLINE real stream(global real* out, global const real* a, global const real* b, ulong first, ulong count) {
  global realv* wide_out = (global realv*)(out + first);
  global const realv* wide_a = (global const realv*)(a + first);
  global const realv* wide_b = (global const realv*)(b + first);
  Walk walk = walk_over(count / WIDTH);
  realv folded = (realv)0;
#if STORES || UNROLL * INPUTS <= 4
  AS_WRITTEN
  for (; has_whole_round(walk); walk.next += UNROLL * walk.step)
    folded = FOLD_VECTORS(folded, take_round(wide_out, wide_a, wide_b, first, walk, true));
#else
  if (has_whole_round(walk))
    folded = fold_rounds(wide_a, wide_b, first, &walk);
#endif
  if (UNROLL > 1 && walk.next < walk.end)
    folded = FOLD_VECTORS(folded, take_round(wide_out, wide_a, wide_b, first, walk, false));

  real total = fold_lanes(folded);
#if WIDTH > 1
  // The elements short of a last whole vector.
  if (get_global_id(0) == 0) {
    AS_WRITTEN
    for (ulong i = first + count / WIDTH * WIDTH; i < first + count; ++i) {
      const real result = element((realv)(INPUTS > 0 ? a[i] : 0), (realv)(INPUTS > 1 ? b[i] : 0), i).s0;
      if (STORES)
        out[i] = result;
      total = FOLD(total, result);
    }
  }
#endif
  return total;
}
