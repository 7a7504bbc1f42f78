#pragma once
// Images and samplers, as a descriptor states them. Text that is not one is an InputError.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/spec/data_type.hpp"

namespace clsweep {

// Each of these enumerations has the order of OpenCL's constants.
enum class ImageKind { plane, volume, plane_array, row, row_array, row_buffer };
constexpr auto names_of(ImageKind) {
  return std::to_array<std::string_view>(
      {"image2d_t", "image3d_t", "image2d_array_t", "image1d_t", "image1d_array_t", "image1d_buffer_t"});
}

enum class ChannelOrder {
  r,
  a,
  rg,
  ra,
  rgb,
  rgba,
  bgra,
  argb,
  intensity,
  luminance,
  rx,
  rgx,
  rgbx,
  depth,
  depth_stencil,
  srgb,
  srgbx,
  srgba,
  sbgra,
  abgr
};
constexpr auto names_of(ChannelOrder) {
  return std::to_array<std::string_view>(
      {"R",  "A",   "RG",   "RA",    "RGB",           "RGBA", "BGRA",  "ARGB",  "INTENSITY", "LUMINANCE",
       "Rx", "RGx", "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA",     "ABGR"});
}

enum class ChannelType {
  snorm8,
  snorm16,
  unorm8,
  unorm16,
  unorm565,
  unorm555,
  unorm101010,
  int8,
  int16,
  int32,
  uint8,
  uint16,
  uint32,
  float16,
  float32
};
constexpr auto names_of(ChannelType) {
  return std::to_array<std::string_view>({"snorm_int8", "snorm_int16", "unorm_int8", "unorm_int16",
                                          "unorm_short_565", "unorm_short_555", "unorm_int_101010",
                                          "signed_int8", "signed_int16", "signed_int32", "unsigned_int8",
                                          "unsigned_int16", "unsigned_int32", "half_float", "float"});
}

enum class Addressing { none, clamp_to_edge, clamp, repeat, mirrored_repeat };
constexpr auto names_of(Addressing) {
  return std::to_array<std::string_view>({"CLK_ADDRESS_NONE", "CLK_ADDRESS_CLAMP_TO_EDGE",
                                          "CLK_ADDRESS_CLAMP", "CLK_ADDRESS_REPEAT",
                                          "CLK_ADDRESS_MIRRORED_REPEAT"});
}

enum class Filter { nearest, linear };
constexpr auto names_of(Filter) {
  return std::to_array<std::string_view>({"CLK_FILTER_NEAREST", "CLK_FILTER_LINEAR"});
}

enum class Coordinates { in_texels, normalized };
constexpr auto names_of(Coordinates) {
  return std::to_array<std::string_view>({"CLK_NORMALIZED_COORDS_FALSE", "CLK_NORMALIZED_COORDS_TRUE"});
}

struct TexelFormat {
  ChannelOrder order = ChannelOrder::rgba;
  ChannelType type = ChannelType::unorm8;

  // As it is stored. Throws an InputError for a format whose layout is the driver's own.
  [[nodiscard]] DataType texel() const;
  [[nodiscard]] bool is_normalized() const { return type <= ChannelType::unorm101010; }
  // The stored value that stands for 1.0. Zero unless each channel is a normalized scalar of its own.
  [[nodiscard]] std::uint32_t steps_to_one() const;
};

// Its texels lie row after row, then slice after slice or layer after layer, with no padding.
struct Image {
  std::vector<std::uint64_t> sides;  // The layers of an array come last.
  TexelFormat format;
  ImageKind kind = ImageKind::plane;  // A kernel's declaration gives it.

  [[nodiscard]] std::array<std::uint64_t, 3> region() const;
  [[nodiscard]] std::uint64_t texels() const { return region()[0] * region()[1] * region()[2]; }
};

struct ImageSampler {
  Coordinates coordinates = Coordinates::in_texels;
  Addressing addressing = Addressing::none;
  Filter filter = Filter::nearest;
};

// Of a type as a compiler spells it, without qualifiers. Nothing unless it is an image of one of these kinds.
std::optional<ImageKind> image_kind_of(std::string_view type);
std::size_t side_count(ImageKind kind);
constexpr bool has_layers(ImageKind kind) {
  return kind == ImageKind::plane_array || kind == ImageKind::row_array;
}

TexelFormat texel_format_from(std::string_view text);  // RGBA unorm_int8
ImageSampler sampler_from(std::string_view text);      // CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR
std::string describe(const TexelFormat& format);
std::string describe(const ImageSampler& sampler);

}  // namespace clsweep
