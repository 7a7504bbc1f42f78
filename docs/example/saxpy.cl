// y = 3 x + y, with STEP neighbouring elements for each turn of a work-item.
kernel void saxpy(global float* y, global const float* x, ulong first, ulong count) {
  for (ulong i = get_global_id(0) * STEP; i < count; i += get_global_size(0) * STEP)
    for (ulong j = first + i; j < first + min(i + STEP, count); ++j)
      y[j] = 3 * x[j] + y[j];
}
