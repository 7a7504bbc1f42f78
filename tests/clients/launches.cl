// Kernels whose better launches are hard to come by. Those that use WGS are built with -D WGS=4.

kernel void says(global float* out, global const float* in) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
  if (get_global_id(0) == 0)
    printf("first=%f\n", out[0]);
}

// No test of its bounds: a group must divide the range.
kernel void unguarded(global float* out, global const float* in) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}

// The same, but it sees its group.
kernel void sees_its_group(global float* out, global const float* in) {
  if (get_local_size(0) > 0)
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}

// The heaviest. With more work-items than the program's, some never meet the end.
kernel void never_ends(global float* out, global const float* in) {
  for (ulong i = get_global_id(0); i != get_global_id(0) + 4096; i += get_global_size(0))
    out[i % 4096] = 2 * in[i % 4096];
}

#ifdef WGS
kernel __attribute__((reqd_work_group_size(WGS, 1, 1))) void required(global float* out, global const float* in) {
  const int i = get_group_id(0) * WGS + get_local_id(0);
  out[i] = 2 * in[i];
}

kernel void tree(global float* sums, global const float* in) {
  local float terms[WGS];
  terms[get_local_id(0)] = in[get_global_id(0)];
  for (int half_way = WGS / 2; half_way > 0; half_way /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < half_way)
      terms[get_local_id(0)] += terms[get_local_id(0) + half_way];
  }
  if (get_local_id(0) == 0)
    sums[get_group_id(0)] = terms[0];
}

// The rest compute something else with another WGS, but only for large inputs.
kernel __attribute__((reqd_work_group_size(WGS, 1, 1))) void scaled(global float* out, global const float* in) {
  const size_t i = get_global_id(0);
  out[i] = in[i] > 1000 ? in[i] / WGS : in[i];
}
#endif

#ifdef CHOOSES
kernel __attribute__((reqd_work_group_size(WGS, 1, 1))) void chooses(global float* out, global const float* in) {
  const size_t i = get_global_id(0);
#if WGS == 4
  out[i] = in[i];
#else
  out[i] = fmin(in[i], 1000);
#endif
}
#endif

#ifdef MEASURES
#ifndef TYPE
#define TYPE float
#endif
#ifdef HELPER
float own_work_group_size(float (*row)[WGS]) {
  return sizeof *row;
}
#endif
kernel __attribute__((reqd_work_group_size(WGS, 1, 1))) void NAME(global float* out, global const float* in) {
  local float unused[2][WGS];
  typedef TYPE Type;
  const size_t i = get_global_id(0);
  out[i] = in[i] > 1000 ? MEASURES : in[i];
}
#endif
