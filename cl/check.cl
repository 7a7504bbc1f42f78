// Makes a kernel's input and checks its output. Nothing here shares the measured kernels' loops, launch
// sizes or reduction. The host defines, besides the type and WIDTH=1:
//   LANES       the group size of these kernels; 1 on a CPU, where a group's loop is then vectorised
//   ARRAYS      the measured kernel's arrays, as parameters
//   OUTPUT      where it writes its element i, and EXPECTED, what that must be
//   TERM        what element i gives to the kernel's reduction: a sum, or with REDUCE_MAX a maximum
//   INDEXED     if it takes a permutation
// For a user's kernel it defines USER_ARRAYS instead of those three, and serves one array's type at a time:
// `real`, ITEM_HALF, or the unsigned integer ITEM_INTEGER.
#include "random.cl"

// Each group takes `run` of the `count` elements from `first`.
#define RANGE ulong first, ulong count, ulong run
#define EACH(i)                                                               \
  const ulong clsweep_start = first + get_group_id(0) * run;                  \
  const ulong clsweep_end = min(clsweep_start + run, first + count);          \
  for (ulong i = clsweep_start + get_local_id(0); i < clsweep_end; i += LANES)
#define SUPPORT kernel __attribute__((reqd_work_group_size(LANES, 1, 1))) void

INLINE uint seeded_bits(uint seed, ulong i) {
  uint bits = scramble((uint)i) + seed + (uint)(i >> 32);
  bits = scramble(bits ^ (bits >> 16));
  return bits ^ (bits >> 16);
}

// POISON marks an output as not yet written. No input or result comes near it.
#if defined ITEM_INTEGER
typedef ITEM_INTEGER item;
#define POISON ((item)0xA5A5A5A5A5A5A5A5UL)
#define BITS(x) (x)
#define RAMP_STEPS 1
#define RAMP(step) 1
#define MAGNITUDE(p) 0.0f
#define ITEM_FROM(bits, below) (item)((below) == 0 ? (bits) : mul_hi(bits, below))
#elif defined ITEM_HALF
typedef ushort item;
#define POISON ((item)0xFBFE)
#define BITS(x) (x)
#define RAMP_STEPS 8192
#define RAMP(step) (item)(0x3C00 + (step))
#define MAGNITUDE(p) fabs(vload_half(0, (global const half*)(p)))
#define ITEM_FROM(bits, below) (item)(((bits) & 0x9FFF) + ((15 + LOWEST_EXPONENT) << 10))
#else
typedef real item;
#define POISON ((real)-0x1.fedcbap127f)
#if TYPE_DOUBLE
#define BITS(x) as_ulong(x)
#else
#define BITS(x) as_uint(x)
#endif
#define RAMP_STEPS (1 << 26)
#define RAMP(step) as_float(as_int(1.0f) + (int)(step))
#define MAGNITUDE(p) fabs(*(p))
#define ITEM_FROM(bits, below) real_from_bits(bits)
#endif

// Integers stay under `below`, unless that is 0.
SUPPORT clsweep_fill(RANGE, global item* array, uint seed, uint below) {
  EACH(i) array[i] = ITEM_FROM(seeded_bits(seed, i), below);
}

// Whole numbers from 1 to `limit`, a power of two, with either sign: none is zero, so none can be lost unseen.
SUPPORT clsweep_fill_whole(RANGE, global real* array, uint seed, uint limit) {
  EACH(i) {
    const uint bits = seeded_bits(seed, i);
    const int magnitude = (int)(bits & (limit - 1)) + 1;
    array[i] = (real)((int)bits < 0 ? -magnitude : magnitude);
  }
}

SUPPORT clsweep_poison(RANGE, global item* array) {
  EACH(i) array[i] = POISON;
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
    AS_WRITTEN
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

SUPPORT clsweep_count_filled(RANGE, TALLY, global const item* array, uint seed, uint below) {
  TALLY_EACH(i, array[i] == ITEM_FROM(seeded_bits(seed, i), below), 0);
}

#ifdef USER_ARRAYS
SUPPORT clsweep_zero(RANGE, global item* array) {
  EACH(i) array[i] = 0;
}

// Neighbouring bit patterns from 1 upwards, or downwards, so that the last element is the extreme one.
SUPPORT clsweep_ramp(RANGE, global item* array, int step) {
  EACH(i) array[i] = RAMP(step * (long)(i * RAMP_STEPS / max(count, (ulong)RAMP_STEPS)));
}

SUPPORT clsweep_copy(RANGE, global item* to, global const item* from) {
  EACH(i) to[i] = from[i];
}

SUPPORT clsweep_count_written(RANGE, TALLY, global const item* array) {
  TALLY_EACH(i, array[i] != POISON, 0);
}

SUPPORT clsweep_total_bits(RANGE, TALLY, global const item* array) {
  TALLY_EACH(i, true, seeded_bits((uint)BITS(array[i]) ^ (uint)((ulong)BITS(array[i]) >> 32), i));
}

// Counts the results that have a magnitude, and adds up their exponents.
#define HAS_MAGNITUDE(p) ((*(p) != POISON) & (MAGNITUDE(p) > 0) & isfinite(MAGNITUDE(p)))
SUPPORT clsweep_total_exponents(RANGE, TALLY, global const item* array) {
  TALLY_EACH(i, HAS_MAGNITUDE(array + i), HAS_MAGNITUDE(array + i) ? ilogb(MAGNITUDE(array + i)) : 0);
}

// The tolerance is relative, or absolute for magnitudes under `least`.
INLINE bool agrees(global const item* got, global const item* wanted, real tolerance, real least) {
#if defined ITEM_INTEGER
  return *got == *wanted;
#else
#ifdef ITEM_HALF
  const real a = vload_half(0, (global const half*)got), b = vload_half(0, (global const half*)wanted);
  tolerance = tolerance > 0 ? fmax(tolerance, 0x1p-10f) : 0;  // Its last place.
#else
  const real a = *got, b = *wanted;
#endif
  return (a == b) | (isnan(a) & isnan(b)) |
         ((*got != POISON) & isfinite(b) & (fabs(a - b) <= tolerance * fmax(fabs(b), least)));
#endif
}

SUPPORT clsweep_count_agreeing(RANGE, TALLY, global const item* got, global const item* wanted, float tolerance,
                               float least) {
  TALLY_EACH(i, agrees(got + i, wanted + i, tolerance, least), 0);
}

// The channels of a normalized image. Flipping the bit `sign` puts signed ones in order.
#ifdef ITEM_INTEGER
SUPPORT clsweep_count_within(RANGE, TALLY, global const item* got, global const item* wanted, uint steps, uint sign) {
  TALLY_EACH(i, (got[i] == wanted[i]) | ((got[i] != POISON) & (abs_diff((uint)got[i] ^ sign, (uint)wanted[i] ^ sign) <= steps)), 0);
}
#endif

// For an array that was filled from this seed and changed in place. A small step would hide in a tolerance of
// the whole value, so this is one of the change, or else two last places.
#if !defined ITEM_INTEGER && !defined ITEM_HALF
#define LAST_PLACES (real)(TYPE_DOUBLE ? 0x1p-51f : 0x1p-22f)
SUPPORT clsweep_count_changed_alike(RANGE, TALLY, global const item* got, global const item* wanted, float tolerance,
                                    uint seed) {
  TALLY_EACH(i, agrees(got + i, wanted + i, LAST_PLACES,
                       tolerance / LAST_PLACES * fabs(wanted[i] - ITEM_FROM(seeded_bits(seed, i), 0))), 0);
}
#endif
#endif

#ifdef INDEXED
// Each step is a bijection of the numbers of `bits` bits. Walking on until one is in range keeps it so.
INLINE uint permuted(ulong i, ulong count, uint seed) {
  const uint bits = max(2u, 32 - clz((uint)(count - 1)));
  const uint mask = 0xFFFFFFFFu >> (32 - bits);
  uint x = (uint)i;
  do {
#pragma unroll
    for (uint turn = 0; turn < 4; ++turn) {
      x = (x * 0x9E3779B1u + seed + turn) & mask;
      x ^= x >> (bits / 2);
    }
  } while (x >= count);
  return x;
}

// Over a whole array, with the operands of `clsweep_fill`.
SUPPORT clsweep_permute(RANGE, global uint* index, uint seed, uint below) {
  EACH(i) index[i] = permuted(i, count, seed);
}

SUPPORT clsweep_count_permuted(RANGE, TALLY, global const uint* index, uint seed, uint below) {
  TALLY_EACH(i, index[i] == permuted(i, count, seed), 0);
}

SUPPORT clsweep_poison_scattered(RANGE, global item* array, global const uint* index) {
  EACH(i) array[index[i]] = POISON;
}
#endif

// Where the inputs are read for element i.
#define AT (i * stride + offset)

#ifdef EXPECTED
SUPPORT clsweep_count_expected(RANGE, TALLY, ARRAYS, uint stride, uint offset, ulong length) {
  TALLY_EACH(i, OUTPUT == EXPECTED, 0);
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

SUPPORT clsweep_total_terms(RANGE, TALLY, ARRAYS, uint stride, uint offset, ulong length) {
  TALLY_EACH(i, true, EXACT_TERM(TERM));
}

SUPPORT clsweep_total_partials(RANGE, TALLY, global const real* partials) {
  TALLY_EACH(i, IS_EXACT(partials[i]), EXACT(partials[i]));
}
#endif
