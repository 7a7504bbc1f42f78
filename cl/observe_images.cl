// Follows cl/observe.cl where a kernel has images. Each image has a shadow with a place for each texel, and the
// coordinates of every read_image and write_image pass through here. The texels are chosen as in "Image Addressing
// and Filtering" of the OpenCL C specification.

// A sampler, in bits that are the same for every compiler: its addressing, then two flags.
enum {
  CLSWEEP_NO_ADDRESSING, CLSWEEP_TO_EDGE, CLSWEEP_TO_BORDER, CLSWEEP_REPEAT, CLSWEEP_MIRROR,
  CLSWEEP_NORMALIZED = 8, CLSWEEP_LINEAR = 16
};

uint clsweep_sampler(uint flags) {
  const uint mode = flags & (CLK_ADDRESS_NONE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_REPEAT |
                             CLK_ADDRESS_MIRRORED_REPEAT);
  return (mode == CLK_ADDRESS_CLAMP_TO_EDGE     ? CLSWEEP_TO_EDGE
          : mode == CLK_ADDRESS_CLAMP           ? CLSWEEP_TO_BORDER
          : mode == CLK_ADDRESS_REPEAT          ? CLSWEEP_REPEAT
          : mode == CLK_ADDRESS_MIRRORED_REPEAT ? CLSWEEP_MIRROR
                                                : CLSWEEP_NO_ADDRESSING) |
         (flags & CLK_NORMALIZED_COORDS_TRUE ? CLSWEEP_NORMALIZED : 0) | (flags & CLK_FILTER_LINEAR ? CLSWEEP_LINEAR : 0);
}

// Along one side: the first and the last texel that are taken, and the one in which the coordinate lies.
int3 clsweep_along(float real, int whole, bool is_real, int side, uint sampler) {
  const uint mode = sampler & 7;
  int3 at = (int3)(whole, whole, whole);
  if (is_real) {
    if (mode == CLSWEEP_REPEAT)
      real -= floor(real);
    if (mode == CLSWEEP_MIRROR)
      real = fabs(real - 2.0f * rint(0.5f * real));
    if (sampler & CLSWEEP_NORMALIZED)
      real *= (float)side;
    real = clamp(real, -0x1p30f, 0x1p30f);
    at.z = (int)floor(real);
    at.x = sampler & CLSWEEP_LINEAR ? (int)floor(real - 0.5f) : at.z;
    at.y = sampler & CLSWEEP_LINEAR ? at.x + 1 : at.z;
  }
  if (mode == CLSWEEP_REPEAT)
    return (at + side) % side;
  return mode == CLSWEEP_TO_EDGE || mode == CLSWEEP_MIRROR ? clamp(at, 0, side - 1) : at;
}

// False if the access lies outside the image, and its sampler does not say what is there.
__attribute__((noinline)) bool clsweep_texels(private clsweep_State* state, uint image, uint sampler, uint kind, uint site,
                                              bool is_real, float4 real, int4 whole) {
  kind = clsweep_reach(state, kind, site);
  const uint mode = sampler & 7, axes = CLSWEEP_OF_ARRAY(CLSWEEP_AXES, image);
  const uint layer_axis = CLSWEEP_OF_ARRAY(CLSWEEP_LAYER_AXIS, image);
  const float reals[3] = {real.x, real.y, real.z};
  const int wholes[3] = {whole.x, whole.y, whole.z};
  bool is_defined = is_real ? mode < CLSWEEP_REPEAT || (sampler & CLSWEEP_NORMALIZED) != 0 : sampler < CLSWEEP_REPEAT;
  bool is_inside = true;
  int sides[3];
  int3 at[3];
  for (uint i = 0; i < 3; ++i) {
    sides[i] = CLSWEEP_OF_ARRAY(CLSWEEP_SIDES + i, image);
    at[i] = (int3)(0, 0, 0);
    if (i >= axes)
      continue;
    is_defined &= (as_uint(reals[i]) & 0x7F800000) != 0x7F800000;  // Fast math would fold isfinite.
    at[i] = i == layer_axis ? clsweep_along(rint(reals[i]), wholes[i], is_real, sides[i],
                                            kind == CLSWEEP_READ ? CLSWEEP_TO_EDGE : CLSWEEP_NO_ADDRESSING)
                            : clsweep_along(reals[i], wholes[i], is_real, sides[i], sampler);
    is_inside &= (uint)at[i].z < (uint)sides[i];
  }
  if (!is_defined) {
    state->log[CLSWEEP_UNDEFINED_SAMPLING] = 1 + site;
    return true;
  }
  if (!is_inside && mode == CLSWEEP_NO_ADDRESSING) {
    const bool goes_on = (state->plan[CLSWEEP_JUDGES] & CLSWEEP_GOES_PAST_IMAGES) != 0;
    state->has_overrun |= !goes_on;
    if (clsweep_incident(state, goes_on ? CLSWEEP_BESIDE_AN_IMAGE : CLSWEEP_OVERRUN, image, 0, site, kind))
      for (uint i = 0; i < 3; ++i)
        state->log[CLSWEEP_STRAY_TEXEL + i] = (long)at[i].z;
    return false;
  }
  const ulong size = 1UL << CLSWEEP_OF_ARRAY(CLSWEEP_GRANULE_BITS, CLSWEEP_OF_ARRAY(CLSWEEP_SAME_AS, image));
  for (uint corner = 0; corner < (sampler & CLSWEEP_LINEAR ? 1U << axes : 1U); ++corner) {
    const uint x = corner & 1 ? at[0].y : at[0].x, y = corner & 2 ? at[1].y : at[1].x, z = corner & 4 ? at[2].y : at[2].x;
    if (x < (uint)sides[0] && y < (uint)sides[1] && z < (uint)sides[2])  // The border is no memory.
      clsweep_touch(state, image, (((ulong)z * sides[1] + y) * sides[0] + x) * size, size, 1, kind, site);
  }
  return true;
}

// Each gives its coordinates back, or else those of the first texel.
#define CLSWEEP_TEXELS_AT(type, is_real, real, whole)                                                                  \
  type clsweep_texels_at_##type(private clsweep_State* state, uint image, uint sampler, uint kind, uint site, type at) { \
    if (clsweep_texels(state, image, sampler, kind, site, is_real, real, whole))                                       \
      return at;                                                                                                       \
    return (type)0;                                                                                                    \
  }
CLSWEEP_TEXELS_AT(int, false, (float4)0.0f, ((int4)(at, 0, 0, 0)))
CLSWEEP_TEXELS_AT(int2, false, (float4)0.0f, ((int4)(at, 0, 0)))
CLSWEEP_TEXELS_AT(int4, false, (float4)0.0f, at)
CLSWEEP_TEXELS_AT(float, true, ((float4)(at, 0.0f, 0.0f, 0.0f)), (int4)0)
CLSWEEP_TEXELS_AT(float2, true, ((float4)(at, 0.0f, 0.0f)), (int4)0)
CLSWEEP_TEXELS_AT(float4, true, at, (int4)0)
