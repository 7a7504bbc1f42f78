// One pass over a window of up to two inputs, with UNROLL loads in flight for each. The including file defines
// INPUTS (0 to 2), STORES (1 to store each result, 0 to fold them) and `element`.
#define CLSWEEP_STREAM  // Tells the host that the kernel takes widths, unrolls and layouts.
#include "pattern.cl"
#include "reduce.cl"
#include "walk.cl"

// The result for the inputs' vectors that start at `index`.
INLINE realv element(realv a, realv b, ulong index);

// `whole` says that all UNROLL vectors lie inside the walk; it is a constant wherever this is inlined.
INLINE realv take_round(global real* out, global const real* a, global const real* b, ulong first,
                        Walk walk, bool whole PATTERN_PARAMETERS) {
  realv from_a[UNROLL], from_b[UNROLL];
#pragma unroll
  for (int u = 0; u < UNROLL; ++u) {
    const ulong i = walk.next + u * walk.step;
    from_a[u] = from_b[u] = (realv)0;
    if (INPUTS > 0 && (whole || i < walk.end))
      from_a[u] = stream_load(a, first, i PATTERN_ARGUMENTS);
    if (INPUTS > 1 && (whole || i < walk.end))
      from_b[u] = stream_load(b, first, i PATTERN_ARGUMENTS);
  }
  realv folded = (realv)0;
#pragma unroll
  for (int u = 0; u < UNROLL; ++u) {
    const ulong i = walk.next + u * walk.step;
    const realv result = element(from_a[u], from_b[u], first + i * WIDTH);
    if (STORES && (whole || i < walk.end))
      stream_store(result, out, first, i PATTERN_ARGUMENTS);
    folded = u == 0 ? result : FOLD_VECTORS(folded, result);
  }
  return folded;
}

INLINE bool has_whole_round(Walk walk) {
  return walk.next + (UNROLL - 1) * walk.step < walk.end;
}

// Takes all whole rounds of a reduction, of which there is at least one. A vector is folded a round after it is
// loaded: otherwise NVIDIA's assembler saves registers by keeping only about four loads in flight.
INLINE realv fold_rounds(global const real* a, global const real* b, ulong first, Walk* walk PATTERN_PARAMETERS) {
  realv from_a[UNROLL], from_b[UNROLL];
#pragma unroll
  for (int u = 0; u < UNROLL; ++u) {
    from_a[u] = stream_load(a, first, walk->next + u * walk->step PATTERN_ARGUMENTS);
    from_b[u] = INPUTS > 1 ? stream_load(b, first, walk->next + u * walk->step PATTERN_ARGUMENTS) : (realv)0;
  }
  const ulong round = UNROLL * walk->step;
  realv folded = (realv)0;
  AS_WRITTEN
  for (walk->next += round; has_whole_round(*walk); walk->next += round) {
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) {
      const ulong i = walk->next + u * walk->step;
      folded = FOLD_VECTORS(folded, element(from_a[u], from_b[u], first + (i - round) * WIDTH));
      from_a[u] = stream_load(a, first, i PATTERN_ARGUMENTS);
      if (INPUTS > 1)
        from_b[u] = stream_load(b, first, i PATTERN_ARGUMENTS);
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
INLINE real stream(global real* out, global const real* a, global const real* b, ulong first,
                   ulong count PATTERN_PARAMETERS) {
  Walk walk = walk_over(count / WIDTH);
  realv folded = (realv)0;
#if STORES || UNROLL * INPUTS <= 4
  AS_WRITTEN
  for (; has_whole_round(walk); walk.next += UNROLL * walk.step)
    folded = FOLD_VECTORS(folded, take_round(out, a, b, first, walk, true PATTERN_ARGUMENTS));
#else
  if (has_whole_round(walk))
    folded = fold_rounds(a, b, first, &walk PATTERN_ARGUMENTS);
#endif
  if (UNROLL > 1 && walk.next < walk.end)
    folded = FOLD_VECTORS(folded, take_round(out, a, b, first, walk, false PATTERN_ARGUMENTS));

  real total = fold_lanes(folded);
#if WIDTH > 1
  // The elements short of a last whole vector.
  if (get_global_id(0) == 0) {
    AS_WRITTEN
    for (ulong i = first + count / WIDTH * WIDTH; i < first + count; ++i) {
      const real result =
          element((realv)(INPUTS > 0 ? a[READ_AT(i)] : 0), (realv)(INPUTS > 1 ? b[READ_AT(i)] : 0), i).s0;
      if (STORES)
        out[WRITE_AT(i)] = result;
      total = FOLD(total, result);
    }
  }
#endif
  return total;
}
