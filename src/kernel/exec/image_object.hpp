#pragma once
// Images and samplers on a device. To the checks an image is an ordinary array of texels, which is copied to
// and from the object that the kernel gets.

#include "device/context.hpp"
#include "kernel/spec/descriptor.hpp"

namespace clsweep {

// Throws an InputError if the descriptor has an image that this device cannot make.
void require_images(const Context& context, const Descriptor& descriptor);
// The same, of what it takes no declaration to know. On such a device the kernel would not even build.
void require_image_support(const Context& context, const Descriptor& descriptor);

class ImageObject {
 public:
  ImageObject(const Context& context, const Argument& argument);

  [[nodiscard]] const cl::Memory& memory() const { return memory_; }
  [[nodiscard]] TexelFormat format() const { return format_; }
  // PoCL crashes if these are given a sub-buffer.
  void copy_from(const cl::Buffer& texels, Bytes start) const;
  void copy_to(const cl::Buffer& texels, Bytes start) const;

 private:
  const Context& context_;
  TexelFormat format_;
  std::array<std::size_t, 3> region_{};
  cl::Buffer storage_;  // Of an image1d_buffer_t.
  cl::Memory memory_;
};

cl::Sampler sampler_object(const Context& context, const ImageSampler& sampler);

}  // namespace clsweep
