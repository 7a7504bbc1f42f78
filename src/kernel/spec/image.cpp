#include "kernel/spec/image.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <boost/algorithm/string.hpp>

#include "base/errors.hpp"

namespace clsweep {
namespace {

// Zero where the layout is the driver's own, or takes a packed type.
std::uint64_t channels_in(ChannelOrder order) {
  using enum ChannelOrder;
  switch (order) {
    case r:
    case a:
    case intensity:
    case luminance:
    case depth: return 1;
    case rg:
    case ra: return 2;
    case rgba:
    case bgra:
    case argb:
    case abgr:
    case srgba:
    case sbgra: return 4;
    default: return 0;
  }
}

// Without the prefix that OpenCL gives them.
std::vector<std::string> constants_in(std::string_view text, std::string_view prefix) {
  std::vector<std::string> words = split(text, " \t,|(){}");
  std::erase(words, "");
  for (std::string& word : words)
    word.erase(0, boost::istarts_with(word, prefix) ? prefix.size() : 0);
  return words;
}

template <Named E>
bool take_sampler_word(const std::string& word, std::optional<E>& choice) {
  const auto named = from_name<E>("CLK_" + word);
  if (named && choice)
    throw InputError(fmt::format("a sampler cannot be both {} and {}", name(*choice), name(*named)));
  if (named)
    choice = named;
  return named.has_value();
}

}  // namespace

DataType TexelFormat::texel() const {
  using enum ElementType;
  constexpr std::array scalars{int8,  int16, uint8, uint16, uint16, uint16,  uint32, int8,
                               int16, int32, uint8, uint16, uint32, float16, float32};
  const bool is_packed = type >= ChannelType::unorm565 && type <= ChannelType::unorm101010;
  if (is_packed != (order == ChannelOrder::rgb || order == ChannelOrder::rgbx))
    throw InputError(fmt::format(
        "OpenCL has no format {}: RGB and RGBx take the packed types, such as unorm_short_565, and "
        "nothing else does. Three channels of their own are stored as RGBA",
        describe(*this)));
  if (!is_packed && channels_in(order) == 0)
    throw InputError(fmt::format("images of the order {} cannot be described", name(order)));
  return {scalars.at(static_cast<std::size_t>(type)), is_packed ? 1 : channels_in(order)};
}

std::uint32_t TexelFormat::steps_to_one() const {
  switch (type) {
    case ChannelType::snorm8: return 127;
    case ChannelType::snorm16: return 32'767;
    case ChannelType::unorm8: return 255;
    case ChannelType::unorm16: return 65'535;
    default: return 0;
  }
}

std::array<std::uint64_t, 3> Image::region() const {
  std::array<std::uint64_t, 3> all{1, 1, 1};
  std::ranges::copy(sides, all.begin());
  return all;
}

std::optional<ImageKind> image_kind_of(std::string_view type) {
  return from_name<ImageKind>(boost::erase_first_copy(std::string{type}, "_depth"));
}

std::size_t side_count(ImageKind kind) {
  using enum ImageKind;
  return kind == row || kind == row_buffer ? 1 : kind == plane || kind == row_array ? 2 : 3;
}

TexelFormat texel_format_from(std::string_view text) {
  const std::vector<std::string> words = constants_in(text, "CL_");
  if (words.size() != 2)
    throw InputError("a format is the channels' order and their type, as 'format = RGBA unorm_int8'");
  const auto order = from_name<ChannelOrder>(words[0]);
  const auto type =
      equal_ignoring_case(words[1], "half") ? ChannelType::float16 : from_name<ChannelType>(words[1]);
  if (!order || !type)
    throw InputError(fmt::format("'{}' is not one of {}", printable(words[order ? 1 : 0]),
                                 order ? all_names<ChannelType>() : all_names<ChannelOrder>()));
  return {*order, *type};
}

ImageSampler sampler_from(std::string_view text) {
  std::optional<Coordinates> coordinates;
  std::optional<Addressing> addressing;
  std::optional<Filter> filter;
  const std::vector<std::string> words = constants_in(text, "CLK_");
  for (const std::string& word : words.empty() ? std::vector<std::string>{""} : words)
    if (!take_sampler_word(word, coordinates) && !take_sampler_word(word, addressing) &&
        !take_sampler_word(word, filter))
      throw InputError(fmt::format("'{}' is not one of {}, {}, {}", printable(word), all_names<Coordinates>(),
                                   all_names<Addressing>(), all_names<Filter>()));
  const ImageSampler sampler{coordinates.value_or(Coordinates::in_texels),
                             addressing.value_or(Addressing::none), filter.value_or(Filter::nearest)};
  if (sampler.addressing >= Addressing::repeat && sampler.coordinates != Coordinates::normalized)
    throw InputError(fmt::format("{} needs {}", name(sampler.addressing), name(Coordinates::normalized)));
  return sampler;
}

std::string describe(const TexelFormat& format) {
  return fmt::format("{} {}", name(format.order), name(format.type));
}

std::string describe(const ImageSampler& sampler) {
  return fmt::format("{} | {} | {}", name(sampler.coordinates), name(sampler.addressing),
                     name(sampler.filter));
}

}  // namespace clsweep
