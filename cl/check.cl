// Makes a kernel's input and checks its output. Nothing here shares the measured kernels' loops, launch
// sizes or reduction. The host defines, besides the type and WIDTH=1:
//   LANES       the group size of these kernels; 1 on a CPU, where a group's loop is then vectorised
//   ARRAYS      the measured kernel's arrays, as parameters
//   OUTPUT      the one that it writes, and EXPECTED, what its element i must be, within TOLERANCE
//   TERM        what element i gives to the kernel's reduction: a sum, or with REDUCE_MAX a maximum
#include "random.cl"

// Each group takes `run` of the `count` elements from `first`.
#define RANGE ulong first, ulong count, ulong run
#define EACH(i)                                                               \
  const ulong clsweep_start = first + get_group_id(0) * run;                  \
  const ulong clsweep_end = min(clsweep_start + run, first + count);          \
  for (ulong i = clsweep_start + get_local_id(0); i < clsweep_end; i += LANES)
#define SUPPORT kernel __attribute__((reqd_work_group_size(LANES, 1, 1))) void

// Marks an output as not yet written. No input or result comes near it.
#define SPOILED ((real)-0x1.fedcbap127f)

INLINE uint seeded_bits(uint seed, ulong i) {
  uint bits = scramble((uint)i) + seed + (uint)(i >> 32);
  bits = scramble(bits ^ (bits >> 16));
  return bits ^ (bits >> 16);
}

SUPPORT clsweep_fill(RANGE, global real* array, uint seed) {
  EACH(i) array[i] = real_from_bits(seeded_bits(seed, i));
}

// Whole numbers from 1 to `limit`, a power of two, with either sign: none is zero, so none can be lost unseen.
SUPPORT clsweep_fill_whole(RANGE, global real* array, uint seed, uint limit) {
  EACH(i) {
    const uint bits = seeded_bits(seed, i);
    const int magnitude = (int)(bits & (limit - 1)) + 1;
    array[i] = (real)((int)bits < 0 ? -magnitude : magnitude);
  }
}

SUPPORT clsweep_spoil(RANGE, global real* array) {
  EACH(i) array[i] = SPOILED;
}

// Beyond every input, with a sign that changes from one turn to the next.
SUPPORT clsweep_plant(RANGE, global real* array, uint turn) {
  EACH(i) array[i] = turn % 2 == 0 ? 0x1p40f : -0x1p40f;
}

// A tally counts the good elements, never the bad ones, and carries the launch's ticket: a check that did not
// run, or stopped early, then fails.
#define TALLY global long* clsweep_tallies, long clsweep_ticket
#ifdef REDUCE_MAX
#define TOTAL(a, b) max(a, b)
#else
#define TOTAL(a, b) ((a) + (b))
#endif

INLINE void report(long good, long total, local long* scratch, TALLY) {
  scratch[2 * get_local_id(0)] = good;
  scratch[2 * get_local_id(0) + 1] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (int lane = 1; lane < LANES; ++lane) {
      good += scratch[2 * lane];
      total = TOTAL(total, scratch[2 * lane + 1]);
    }
    // Not vstore3, which crashes Clover's compiler.
    global long* tally = clsweep_tallies + 3 * get_group_id(0);
    tally[0] = clsweep_ticket;
    tally[1] = good;
    tally[2] = total;
  }
}

#define TALLY_EACH(i, is_good, value)                                \
  local long clsweep_scratch[2 * LANES];                             \
  int clsweep_good = 0;                                              \
  long clsweep_total = 0;                                            \
  EACH(i) {                                                          \
    clsweep_good += (is_good) ? 1 : 0;                               \
    clsweep_total = TOTAL(clsweep_total, (long)(value));             \
  }                                                                  \
  report(clsweep_good, clsweep_total, clsweep_scratch, clsweep_tallies, clsweep_ticket)

SUPPORT clsweep_count_filled(RANGE, TALLY, global const real* array, uint seed) {
  TALLY_EACH(i, array[i] == real_from_bits(seeded_bits(seed, i)), 0);
}

SUPPORT clsweep_count_written(RANGE, TALLY, global const real* array) {
  TALLY_EACH(i, array[i] != SPOILED, 0);
}

#ifdef OUTPUT
INLINE bool matches(real got, real wanted) {
  if (TOLERANCE == 0)
    return got == wanted;
  return (got != SPOILED) & ((got == wanted) | (isnan(got) & isnan(wanted)) |
                             (fabs(got - wanted) <= (real)TOLERANCE * clamp(fabs(wanted), (real)1, -SPOILED)));
}

SUPPORT clsweep_count_equal(RANGE, TALLY, global const real* got, global const real* wanted) {
  TALLY_EACH(i, matches(got[i], wanted[i]) & (got[i] != SPOILED), 0);
}
#endif

#ifdef EXPECTED
SUPPORT clsweep_count_expected(RANGE, TALLY, ARRAYS, ulong length) {
  TALLY_EACH(i, matches(OUTPUT[i], EXPECTED), 0);
}

// For a kernel that works in place, whose input is gone once it has run.
SUPPORT clsweep_store_expected(RANGE, global real* clsweep_wanted, ARRAYS, ulong length) {
  EACH(i) clsweep_wanted[i] = EXPECTED;
}
#endif

#ifdef TERM
// Totals are whole numbers, in which the order of folding cannot matter. For a maximum that number is the
// value's bits, which sort as values that are not negative do.
#ifndef REDUCE_MAX
#define IS_EXACT(x) ((fabs(x) < (real)0x1p62f) & (x == trunc(x)))
#define EXACT(x) (IS_EXACT(x) ? (long)x : 0)
#define EXACT_TERM(x) (int)(x)
#else
#define IS_EXACT(x) (x >= 0)
#if TYPE_DOUBLE
#define EXACT(x) as_long(x)
#else
#define EXACT(x) as_int(x)
#endif
#define EXACT_TERM(x) EXACT(x)
#endif

SUPPORT clsweep_total_terms(RANGE, TALLY, ARRAYS, ulong length) {
  TALLY_EACH(i, true, EXACT_TERM(TERM));
}

SUPPORT clsweep_total_partials(RANGE, TALLY, global const real* partials) {
  TALLY_EACH(i, IS_EXACT(partials[i]), EXACT(partials[i]));
}
#endif
