// Kernels on which careless advice would be false, and a few on which good advice is easy.

#define STRIDE(i, n) for (uint i = get_global_id(0); i < n; i += get_global_size(0))

kernel void AnyCount(global float* out, global const float* in, uint n) {
  STRIDE(i, n) out[i] = 2 * in[i];
}

kernel void one_each(global float* out, global const float* in, uint n) {
  if (get_global_id(0) < n)
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}

// Right only for 8 groups of 16.
kernel void hard_coded(global float* out, global const float* in, uint n) {
  for (uint i = get_group_id(0) * 16 + get_local_id(0); i < n; i += 128)
    out[i] += in[i];
}

kernel void in_place(global float* out, global const float* in, uint n) {
  STRIDE(i, n) out[i] = out[i] / 2 + in[i];
}

// Reads the wrong element unless groups have 16 work-items, which constant data hides.
kernel void hidden_by_data(global float* out, global const float* in, uint n) {
  out[get_global_id(0)] = in[(get_group_id(0) * 16 + get_local_id(0)) % n];
}

kernel void corner(global float* out, global const float* in, uint n) {
  STRIDE(i, 2048) out[i] = in[i] + 1;
}

// Neighbours race, so the result depends on the order of execution.
kernel void race(global float* out, global const float* in, uint n) {
  STRIDE(i, n - 1) out[i + 1] = out[i] / 2 + in[i];
}

void store_sum(global float* out, local float* part, float sum) {
  part[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (uint i = 1; i < get_local_size(0); ++i)
      sum += part[i];
    out[get_group_id(0)] = sum;
  }
}

kernel void partial_sums(global float* out, global const float* in, uint n, local float* part) {
  float sum = 0;
  STRIDE(i, n) sum += in[i];
  store_sum(out, part, sum);
}

// A group for each of 8 rows: fewer groups are faster, and may well find the same maximum.
kernel void row_maxima(global float* out, global const float* in, uint n) {
  float most = 0;
  for (uint i = 0; i < n / 8 && get_local_id(0) == get_local_size(0) - 1; ++i)
    most = max(most, in[get_group_id(0) * (n / 8) + i]);
  if (get_local_id(0) == get_local_size(0) - 1)
    out[get_group_id(0)] = most;
}

// As in the first step of a graph search, only the first work-item happens to have anything to do.
kernel void frontier(global float* out, global const int* in, uint n) {
  if (in[get_global_id(0)] == 0)
    for (uint i = 0; i < 2; ++i)
      out[get_global_id(0) + i] = 7;
}

// Its local array fits groups of at most 16.
kernel void own_array(global float* out, global const float* in, uint n) {
  local float tile[16];
  tile[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[get_local_id(0)];
}

// Its result differs from run to run.
kernel void unrepeatable(global float* out, global const float* in, uint n) {
  STRIDE(i, n) out[i] = (ulong)in >> 12 & 0xFFFFFF;
}

// With the program's 8 groups it idles for long first, so nearly any other launch is far better.
kernel void sluggish_sums(global float* out, global const float* in, uint n, local float* part) {
  float sum = 0;
  for (volatile uint i = 0; i < n && get_num_groups(0) == 8; ++i)
    continue;
  STRIDE(i, n) sum += in[i];
  store_sum(out, part, sum);
}
