#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "touch_pages.cl"

// A += alpha x y^T, where a row of A has `pitch` vectors.
kernel void offload_work(global double2* restrict a, global const double* restrict x,
                         global const double2* restrict y, uint vectors, uint pitch, double alpha) {
  const uint i = get_global_id(0);
  if (i < vectors)
    a[i] += alpha * x[i / pitch] * y[i % pitch];
}
