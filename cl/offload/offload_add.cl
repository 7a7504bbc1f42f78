#include "touch_pages.cl"

kernel void offload_work(global float4* restrict c, global const float4* restrict a,
                         global const float4* restrict b, uint vectors) {
  const uint i = get_global_id(0);
  if (i < vectors)
    c[i] = a[i] + b[i];
}
