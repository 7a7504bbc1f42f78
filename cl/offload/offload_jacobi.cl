// A five-point iteration on a grid whose rows have `pitch` vectors. A work-item takes one vector in each of
// -D BAND rows, so it loads most of its vertical neighbours only once, and a launch leaves few partial maxima.
#define WIDTH 4
#define REDUCE_MAX
#define SECOND_PASS
#include "reduce.cl"
#include "touch_pages.cl"

// Edges and padding are carried over as they are, so `next` need not have been written before.
INLINE float4 relax_band(global float4* restrict next, global const float4* restrict grid, uint pitch, uint rows,
                         uint columns) {
  const uint top = (uint)get_global_id(0) / pitch * BAND, column = (uint)get_global_id(0) % pitch;
  float4 change = 0;
  if (top >= rows)
    return change;

  // Every load comes before the first store, so that all are in flight together.
  float4 band[BAND + 2];
  float left[BAND], right[BAND];
#pragma unroll
  for (uint k = 0; k < BAND + 2; ++k)
    band[k] = grid[(clamp(top + k, 1U, rows) - 1) * pitch + column];
#pragma unroll
  for (uint k = 0; k < BAND; ++k) {
    global const float* lanes = (global const float*)(grid + (min(top + k, rows - 1) * pitch + column));
    left[k] = lanes[column > 0 ? -1 : 0];
    right[k] = lanes[column + 1 < pitch ? 4 : 3];
  }

  const uint4 x = 4 * column + (uint4)(0, 1, 2, 3);
  const int4 inner_columns = (x > 0U) & (x < columns - 1);
#pragma unroll
  for (uint k = 0; k < BAND; ++k) {
    const uint row = top + k;
    const float4 old = band[k + 1];
    const float4 sides = (float4)(left[k], old.xyz) + (float4)(old.yzw, right[k]);
    const float4 mean = 0.25f * (sides + (band[k] + band[k + 2]));
    const float4 relaxed = row > 0 && row + 1 < rows ? select(old, mean, inner_columns) : old;
    change = max(change, fabs(relaxed - old));
    if (row < rows)
      next[row * pitch + column] = relaxed;
  }
  return change;
}

// The fused pass, after which the host swaps the buffers.
kernel void offload_work(global float4* restrict next, global const float4* restrict grid, uint pitch, uint rows,
                         uint columns, global float* partials, local float* scratch) {
  reduce_group(fold_lanes(relax_band(next, grid, pitch, rows, columns)), partials, scratch);
}

// The two passes that it replaces.
kernel void offload_stencil(global float4* restrict next, global const float4* restrict grid, uint pitch,
                            uint rows, uint columns) {
  relax_band(next, grid, pitch, rows, columns);
}

kernel void offload_compare_and_copy(global const float4* restrict next, global float4* restrict grid, uint pitch,
                                     uint rows, global float* partials, local float* scratch) {
  const uint top = (uint)get_global_id(0) / pitch * BAND, column = (uint)get_global_id(0) % pitch;
  float4 change = 0;
#pragma unroll
  for (uint k = 0; k < BAND; ++k) {
    if (top + k < rows) {
      const uint i = (top + k) * pitch + column;
      const float4 relaxed = next[i];
      change = max(change, fabs(relaxed - grid[i]));
      grid[i] = relaxed;
    }
  }
  reduce_group(fold_lanes(change), partials, scratch);
}
