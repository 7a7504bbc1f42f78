// The types that -D TYPE_DOUBLE=0|1 and -D WIDTH=1|2|4|8|16 choose: `real`, and `realv` of WIDTH lanes.
#ifndef CLSWEEP_TYPES
#define CLSWEEP_TYPES

#if TYPE_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define REAL_BYTES 8
#define WORD ulong
#else
#define REAL float
#define REAL_BYTES 4
#define WORD uint
#endif

#ifndef WIDTH
#define WIDTH 1
#endif

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if WIDTH == 1
#define WIDE(name) name
#else
#define WIDE(name) JOIN(name, WIDTH)
#endif

typedef REAL real;
typedef WIDE(REAL) realv;
typedef WIDE(uint) uintv;
#define as_real JOIN(as_, REAL)
#define as_realv JOIN(as_, WIDE(REAL))
// A number's bits.
#define as_word JOIN(as_, WORD)
#define as_wordv JOIN(as_, WIDE(WORD))

// A vector's lanes by number.
typedef union {
  realv all;
  real lane[WIDTH];
} Lanes;

// OpenCL 1.1 has no static functions, and a plain `inline` need not be.
#define INLINE __attribute__((always_inline))

// Without the type hint, Intel's CPU runtime vectorises a wide kernel again across work-items, and gathers its loads.
#define KERNEL kernel __attribute__((vec_type_hint(realv)))

// Keeps the compiler from unrolling or widening the loop that follows: UNROLL and WIDTH must be the truth.
#ifdef __clang__
#define AS_WRITTEN _Pragma("unroll 1") _Pragma("clang loop vectorize(disable)")
#else
#define AS_WRITTEN _Pragma("unroll 1")
#endif

#endif
