#include "kernel/exec/image_object.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernel/exec/image_constants.hpp"

namespace clsweep {
namespace {

constexpr std::array<std::size_t, 3> image_origin{};

// OpenCL's constant for the first of each enumeration.
constexpr cl_uint first_constant(ImageKind) {
  return CL_MEM_OBJECT_IMAGE2D;
}
constexpr cl_uint first_constant(ChannelOrder) {
  return CL_R;
}
constexpr cl_uint first_constant(ChannelType) {
  return CL_SNORM_INT8;
}
constexpr cl_uint first_constant(Addressing) {
  return CL_ADDRESS_NONE;
}
constexpr cl_uint first_constant(Filter) {
  return CL_FILTER_NEAREST;
}

template <Named E>
cl_uint constant_for(E value) {
  return first_constant(value) + static_cast<cl_uint>(value);
}

template <Named E>
E from_constant(cl_uint constant) {
  if (constant - first_constant(E{}) >= names_of(E{}).size())
    throw InputError(fmt::format("it has an image or a sampler of an extension's own kind, {:#x}", constant));
  return static_cast<E>(constant - first_constant(E{}));
}

// A device may read more formats than it writes.
cl_mem_flags access_to(const Argument& image) {
  return image.is_const ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
}

std::vector<std::uint64_t> longest_sides(const cl::Device& device, ImageKind kind) {
  const auto limit = [&](cl_device_info property) -> std::uint64_t {
    return optional_property<std::size_t>(device, property).value_or(0);
  };
  if (kind == ImageKind::row_buffer)
    return {limit(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)};
  if (kind == ImageKind::volume)
    return {limit(CL_DEVICE_IMAGE3D_MAX_WIDTH), limit(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
            limit(CL_DEVICE_IMAGE3D_MAX_DEPTH)};
  std::vector sides{limit(CL_DEVICE_IMAGE2D_MAX_WIDTH), limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT)};
  sides.resize(side_count(kind));
  if (has_layers(kind))
    sides.back() = limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  return sides;
}

void require_format(const Context& context, const Argument& argument, const Image& image) {
  std::vector<cl::ImageFormat> formats;
  context.context.getSupportedImageFormats(access_to(argument), constant_for(image.kind), &formats);
  std::vector<std::string> others;
  for (const ChannelOrder order : values_of<ChannelOrder>())
    if (std::ranges::any_of(formats, [&](const cl::ImageFormat& one) {
          return one.image_channel_order == constant_for(order) &&
                 one.image_channel_data_type == constant_for(image.format.type);
        }))
      others.emplace_back(name(order));
  if (std::ranges::count(others, name(image.format.order)) == 0)
    throw InputError(fmt::format("{} has no {} of {}{}; with {} it has {}", context.info.name,
                                 name(image.kind), describe(image.format),
                                 argument.is_const ? "" : " that a kernel can write", name(image.format.type),
                                 others.empty() ? "none" : join(others, ", ")));
}

void require_sides(const Context& context, const Image& image) {
  const std::vector<std::uint64_t> longest = longest_sides(context.device, image.kind);
  if (!std::ranges::equal(image.sides, longest, std::less_equal{}))
    throw InputError(fmt::format("the largest {} of {} is {}", name(image.kind), context.info.name,
                                 fmt::join(longest, " x ")));
}

}  // namespace

void require_image_support(const Context& context, const Descriptor& descriptor) {
  // Its arguments may be yet to infer.
  const bool has_images = std::ranges::any_of(
      descriptor.place.lines, [](const auto& line) { return line.first.ends_with(".image"); });
  if (has_images && context.device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE)
    throw InputError(fmt::format("{} describes images, and {} has none; choose another device with -d",
                                 descriptor.place.file_name, context.info.name));
}

void require_images(const Context& context, const Descriptor& descriptor) {
  Mistakes mistakes{descriptor.place};
  for (const Argument& argument : descriptor.arguments)
    if (const auto& image = argument.image; image && argument.owns_buffer()) {
      mistakes.during(argument.name + ".format", [&] { require_format(context, argument, *image); });
      mistakes.during(argument.name + ".image", [&] { require_sides(context, *image); });
    }
  mistakes.throw_if_any();
}

ImageObject::ImageObject(const Context& context, const Argument& argument)
    : context_(context), format_(argument.image.value().format) {
  const Image& image = argument.image.value();
  std::ranges::copy(image.region(), region_.begin());
  const cl_image_format format{constant_for(image.format.order), constant_for(image.format.type)};
  cl_image_desc shape{};
  shape.image_type = constant_for(image.kind);
  shape.image_width = region_[0];
  shape.image_height = side_count(image.kind) - (has_layers(image.kind) ? 1 : 0) > 1 ? region_[1] : 0;
  shape.image_depth = image.kind == ImageKind::volume ? region_[2] : 0;
  shape.image_array_size = has_layers(image.kind) ? image.sides.back() : 0;
  if (image.kind == ImageKind::row_buffer) {
    storage_ = {context.context, CL_MEM_READ_WRITE, (image.format.texel().size() * image.texels()).value};
    shape.buffer = storage_();
  }
  cl_int status = CL_SUCCESS;
  memory_ = cl::Memory{
      clCreateImage(context.context(), access_to(argument), &format, &shape, nullptr, &status), false};
  if (status != CL_SUCCESS)
    throw cl::Error(status, "clCreateImage");
}

void ImageObject::copy_from(const cl::Buffer& texels, Bytes start) const {
  if (const cl_int status =
          clEnqueueCopyBufferToImage(context_.queue(), texels(), memory_(), start.value, image_origin.data(),
                                     region_.data(), 0, nullptr, nullptr);
      status != CL_SUCCESS)
    throw cl::Error(status, "clEnqueueCopyBufferToImage");
}

void ImageObject::copy_to(const cl::Buffer& texels, Bytes start) const {
  if (const cl_int status =
          clEnqueueCopyImageToBuffer(context_.queue(), memory_(), texels(), image_origin.data(),
                                     region_.data(), start.value, 0, nullptr, nullptr);
      status != CL_SUCCESS)
    throw cl::Error(status, "clEnqueueCopyImageToBuffer");
}

cl::Sampler sampler_object(const Context& context, const ImageSampler& sampler) {
  return {context.context, static_cast<cl_bool>(sampler.coordinates == Coordinates::normalized),
          constant_for(sampler.addressing), constant_for(sampler.filter)};
}

Image image_from(cl_mem_object_type type, cl_channel_order channel_order, cl_channel_type channel_type,
                 const Grid& region) {
  const auto kind = from_constant<ImageKind>(type);
  return {{region.begin(), region.begin() + side_count(kind)},
          {from_constant<ChannelOrder>(channel_order), from_constant<ChannelType>(channel_type)},
          kind};
}

ImageSampler sampler_from(bool is_normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
  return {is_normalized ? Coordinates::normalized : Coordinates::in_texels,
          from_constant<Addressing>(addressing), from_constant<Filter>(filter)};
}

}  // namespace clsweep
