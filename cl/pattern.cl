// Where a stream reads and writes for its element i. With none of the macros below, both are at i.
#ifndef CLSWEEP_PATTERN
#define CLSWEEP_PATTERN
#include "access.cl"

#if defined(READ_STRIDED) || defined(READ_SHIFTED) || defined(READ_UNALIGNED)
#define PATTERN_PARAMETERS , uint stride, uint offset
#define PATTERN_ARGUMENTS , stride, offset
#ifdef READ_STRIDED
#define READ_AT(i) ((i) * stride + offset)
#else
#define READ_AT(i) ((i) + offset)
#endif
#elif defined(READ_BY_INDEX)
#define PATTERN_PARAMETERS , global const uint* index
#define PATTERN_ARGUMENTS , index
#define READ_AT(i) index[i]
#elif defined(WRITE_BY_INDEX)
#define PATTERN_PARAMETERS , global const uint* index
#define PATTERN_ARGUMENTS , index
#define READ_AT(i) (i)
#else
#define PATTERN_PARAMETERS
#define PATTERN_ARGUMENTS
#define READ_AT(i) (i)
#endif

#ifdef WRITE_BY_INDEX
#define WRITE_AT(i) index[i]
#else
#define WRITE_AT(i) (i)
#endif

typedef union {
  uintv all;
  uint lane[WIDTH];
} IndexLanes;

// The vector with this number, counted from the element `first`.
// An unaligned one is not read by vloadn, which crashes Clover's compiler.
INLINE realv stream_load(global const real* from, ulong first, ulong number PATTERN_PARAMETERS) {
#if defined(READ_STRIDED) || defined(READ_UNALIGNED)
  Lanes value;
#pragma unroll
  for (int lane = 0; lane < WIDTH; ++lane)
    value.lane[lane] = from[READ_AT(first + number * WIDTH + lane)];
  return value.all;
#elif defined(READ_BY_INDEX)
  IndexLanes places;
  places.all = ((global const uintv*)(index + first))[number];
  Lanes value;
#pragma unroll
  for (int lane = 0; lane < WIDTH; ++lane)
    value.lane[lane] = from[places.lane[lane]];
  return value.all;
#elif defined(READ_SHIFTED)
  return load((global const realv*)(from + first + offset) + number);
#else
  return load((global const realv*)(from + first) + number);
#endif
}

INLINE void stream_store(realv result, global real* to, ulong first, ulong number PATTERN_PARAMETERS) {
#ifdef WRITE_BY_INDEX
  IndexLanes places;
  places.all = ((global const uintv*)(index + first))[number];
  Lanes value;
  value.all = result;
#pragma unroll
  for (int lane = 0; lane < WIDTH; ++lane)
    to[places.lane[lane]] = value.lane[lane];
#else
  store(result, (global realv*)(to + first) + number);
#endif
}

#endif
