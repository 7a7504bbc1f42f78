// The two descriptors beside this file use every released key and role between them.

#ifndef STEP
#define STEP 1
#endif

kernel void axpy(global float* y, global const float* x, ulong first, ulong count) {
  for (ulong i = get_global_id(0) * STEP; i < count; i += get_global_size(0) * STEP)
    for (ulong j = first + i; j < first + min(i + STEP, count); ++j)
      y[j] += 2 * x[j];
}

kernel void reverse(global double* y, global const double* x, global double* partials, local double* scratch,
                    ulong length) {
  for (ulong i = get_global_id(0); i < length; i += get_global_size(0))
    y[i] = x[length - 1 - i];
  scratch[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    partials[get_group_id(0)] = scratch[0];
}

kernel void plain_reverse(global double* y, global const double* x, global double* partials, local double* scratch,
                          ulong length) {
  for (ulong i = get_global_id(0); i < length; i += get_global_size(0))
    y[length - 1 - i] = x[i];
}
