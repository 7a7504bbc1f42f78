kernel void scale(global float* out, global const float* in, uint n) {
  for (uint i = get_global_id(0); i < n; i += get_global_size(0))
    out[i] = 2 * in[i];
}

kernel void total(global float* out, global const float* in, uint n, local float* part) {
  float sum = 0;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0))
    sum += in[i];
  part[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (uint i = 1; i < get_local_size(0); ++i)
      sum += part[i];
    out[get_group_id(0)] = sum;
  }
}
