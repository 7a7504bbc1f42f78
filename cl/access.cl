// Loads and stores of whole vectors, with the hints that -D selects. With none they are plain OpenCL C.
#ifndef CLSWEEP_ACCESS
#define CLSWEEP_ACCESS
#include "types.cl"

#if defined(PTX_LOAD) || defined(PTX_LOAD_POLICY) || defined(PTX_STORE)
#define TEXT(words) #words
#define QUOTED(words) TEXT(words)
#endif

INLINE realv load(global const realv* from) {
#ifdef HINT_PREFETCH
  __builtin_prefetch((global const char*)from + 2048);
#endif
#if defined(PTX_LOAD)
  uint x, y, z, w;
  __asm__ volatile(QUOTED(PTX_LOAD) ".v4.b32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"((ulong)from));
  return as_realv((uint4)(x, y, z, w));
#elif defined(PTX_LOAD_POLICY)
  ulong policy;
  uint x, y, z, w;
  __asm__("createpolicy.fractional." QUOTED(PTX_LOAD_POLICY) ".b64 %0, 1.0;" : "=l"(policy));
  __asm__ volatile("ld.global.nc.L2::cache_hint.v4.b32 {%0, %1, %2, %3}, [%4], %5;"
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"((ulong)from), "l"(policy));
  return as_realv((uint4)(x, y, z, w));
#elif defined(HINT_NT_LOAD)
  return __builtin_nontemporal_load(from);
#else
  return *from;
#endif
}

INLINE void store(realv value, global realv* to) {
#if defined(PTX_STORE)
  const uint4 bits = as_uint4(value);
  __asm__ volatile(QUOTED(PTX_STORE) ".v4.b32 [%0], {%1, %2, %3, %4};"
                   : : "l"((ulong)to), "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w) : "memory");
#elif defined(HINT_NT_STORE)
  __builtin_nontemporal_store(value, to);
#else
  *to = value;
#endif
}

#endif
