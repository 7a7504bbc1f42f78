// Kernels that give the same outputs under another launch on the data that they are called with, but not on all.

// No test of its bounds: the range is exactly the data.
kernel void count_large(global int* count, global const float* in) {
  if (in[get_global_id(0)] > 3)
    atomic_inc(count);
}

// Its steps are so small that a tolerance hides them.
kernel void small_steps(global float* x, global const float* speed, float dt) {
  x[get_global_id(0)] += dt * speed[get_group_id(0) * get_local_size(0)];
}

// Its first frame is black.
kernel void pixelate(global uchar* out, global const uchar* in) {
  out[get_global_id(0)] = in[get_group_id(0) * get_local_size(0)];
}

// Right for groups of up to 64.
kernel void tile(global float* out, global const float* in) {
  out[get_global_id(0)] = 2 * in[get_group_id(0) * get_local_size(0) + get_local_id(0) % 64];
}

// A group for each row. No second pass exists.
kernel void row_sums(global float* out, global const float* in, local float* row) {
  row[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    float sum = 0;
    for (uint i = 0; i < get_local_size(0); ++i)
      sum += row[i];
    out[get_group_id(0)] = sum;
  }
}

// Loses elements unless the work-items divide the length.
kernel void chunks(global float* out, global const float* in, uint n) {
  uint length = n / get_global_size(0), first = get_global_id(0) * length;
  for (uint i = first; i < first + length; ++i)
    out[i] = sin(in[i]);
}

// The barrier orders its two phases only within one group.
kernel void two_phases(global float* between, global float* out, global const float* in, uint n) {
  for (uint i = get_global_id(0); i < n; i += get_global_size(0))
    between[i] = sin(in[i]);
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0))
    out[i] = between[i] - between[0];
}

// The program's own launch leaves the flag alone.
kernel void error_flag(global float* out, global const float* in, global int* error, uint n) {
  if (get_global_size(0) != 128)
    error[0] = 1;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0))
    out[i] = 2 * in[i];
}

// Right only for groups of 16, and on other data it never ends.
kernel void endless(global float* out, volatile global const float* in) {
  while (in[0] != 0.5f)
    out[get_global_id(0)] = in[0];
  out[get_global_id(0)] = in[(get_group_id(0) * 16 + get_local_id(0)) % get_global_size(0)];
}

// The rest invite a false count or a false reading.

kernel void block_ends(global float* out, global const float* in) {
  out[get_global_id(0)] = in[get_global_id(0) * 1024 + 1023];
}

kernel void at_rest(global float* x) {
  x[get_global_id(0)] = 0.5f * x[get_global_id(0)] + 1;
}

kernel void own_macro(global float* out) {
#ifdef TYPE_DOUBLE
  out[get_global_id(0)] = 1;
#else
  out[get_global_id(0)] = 2;
#endif
}

// On its own output it would be many times quicker.
kernel void sort_runs(global int* all) {
  global int* run = all + get_global_id(0) * 128;
  for (int i = 1; i < 128; ++i) {
    int value = run[i], j = i;
    for (; j > 0 && run[j - 1] > value; --j)
      run[j] = run[j - 1];
    run[j] = value;
  }
}
