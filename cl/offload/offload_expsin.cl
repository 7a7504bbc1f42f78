#include "touch_pages.cl"

kernel void offload_work(global float4* restrict b, global const float4* restrict a, uint vectors) {
  const uint i = get_global_id(0);
  if (i < vectors)
    b[i] = exp(sin(a[i]));
}
