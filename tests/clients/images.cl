// Kernels with images, samplers, null pointers and offsets. The comments name what invites false advice.
const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#define HERE (int2)(get_global_id(0), get_global_id(1))

float4 tap(read_only image2d_t in, sampler_t how, float2 at) { return read_imagef(in, how, at); }

kernel void shrink(write_only image2d_t out, read_only image2d_t in, sampler_t how) {
  const int2 at = HERE;
  if (at.x < get_image_width(out) && at.y < get_image_height(out))
    write_imagef(out, at, tap(in, how, (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(out))));
}

// Drivers may drop a write outside an image, so a range that is rounded up would seem to do no harm.
kernel void unguarded(write_only image2d_t out, read_only image2d_t in) {
  write_imagef(out, HERE, read_imagef(in, edge, HERE + 1));
}

// Its program rounds the range up, as ffmpeg does.
kernel void padded(write_only image2d_t out, read_only image2d_t in) {
  write_imagef(out, HERE, read_imagef(in, edge, HERE));
}

// The image lies over the buffer, so this is a race, though on even data it changes nothing.
kernel void shifted(global float4* y, image1d_buffer_t same) {
  y[get_global_id(0)] = read_imagef(same, (int)(get_global_id(0) + 1) % 256);
}

// The same texels are read in any group, but with other weights.
kernel void dithered(write_only image2d_t out, read_only image2d_t in) {
  const sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  write_imagef(out, HERE, tap(in, smooth, convert_float2(HERE) + 0.6f + 1e-6f * (get_local_id(0) + get_local_id(1))));
}

// It reaches the null pointer only in a range that is rounded up.
kernel void optional(global float* y, global const float* bias, global int* spill, uint n) {
  const uint i = get_global_id(0);
  if (i < n)
    y[i] = bias ? bias[i] : 1;
  else
    spill[0] = 1;
}

kernel void tail(global float* y, uint n) {
  for (uint i = get_global_id(0); i < n; i += get_global_size(0))
    y[i] += i - get_global_offset(0);
}

// Without an offset these are one index. With it, which work-item stores last depends on the launch.
kernel void two_indices(global float* y, global const float* x, uint n) {
  uint i = get_global_id(0);
  if (i % 2 == 0)
    i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  for (; i < n; i += get_global_size(0))
    if (x[i] > 1000)
      y[i] += 1;
}
