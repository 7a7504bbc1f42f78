#pragma once
// An array of a user's kernel, between two guard zones that show a write out of bounds.

#include "kernel/exec/image_object.hpp"
#include "kernel/exec/support_program.hpp"

namespace clsweep {

// What an array holds before a launch.
struct Content {
  enum class Kind { random, poison, zeros, rising, falling, file };
  Kind kind = Kind::random;
  cl_uint seed = 0;
  cl_uint below = 0;  // The bound of random integers; 0 for none.
  const DataFile* file = nullptr;
};

// Its windows are in scalars.
class GuardedArray {
 public:
  GuardedArray(const Context& context, SupportProgram& support, Uploader& uploader, ElementType scalar,
               Bytes size, Content content);

  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  [[nodiscard]] SupportProgram& support() const { return support_; }
  [[nodiscard]] ElementType scalar() const { return scalar_; }
  [[nodiscard]] Bytes size() const { return size_; }
  [[nodiscard]] Window whole() const { return {Elements{0}, elements_in(size_, scalar_)}; }
  [[nodiscard]] const Content& content() const { return content_; }

  // From now on a kernel gets this image, which `reset` fills from the buffer.
  void serve_as(ImageObject image);
  [[nodiscard]] cl::Memory image() const { return image_ ? image_->memory() : cl::Memory{}; }
  // Brings what a launch left in the image to the buffer.
  void fetch_texels() const;

  // Puts its content back.
  void reset(Window part);
  // The scalars that hold it still.
  Elements unchanged(Window part);
  // The scalars that agree with another buffer's. The tolerance is absolute for magnitudes under `floor`.
  Elements agreeing(const cl::Buffer& other, Window part, Share tolerance, float floor);
  // Whether it has lost its content. Only the first call of `look_for_changes` looks.
  void look_for_changes();
  [[nodiscard]] bool was_changed() const { return changed_.value_or(false); }
  // Where a write went astray, if one did.
  std::optional<std::string> breach();

  // A second buffer, for what a launch should leave in the first.
  const cl::Buffer& wanted();
  [[nodiscard]] bool has_wanted() const { return wanted_.has_value(); }
  void copy_to(const cl::Buffer& to, Window part) const { copy(buffer_, to, part); }
  void load_wanted(const DataFile& file);
  [[nodiscard]] std::string read(const cl::Buffer& from, Window part) const;

 private:
  void reset_buffer(Window part);
  void copy(const cl::Buffer& from, const cl::Buffer& to, Window part) const;
  const cl::Buffer& pristine();
  std::int64_t checksum(Window part);
  [[nodiscard]] std::array<Window, 2> guards() const;
  [[nodiscard]] Operands guard_operands() const;

  const Context& context_;
  SupportProgram& support_;
  Uploader& uploader_;
  ElementType scalar_;
  Bytes size_;
  Bytes guard_;
  Content content_;
  Array all_;
  cl::Buffer buffer_;
  std::optional<ImageObject> image_;
  std::optional<Array> pristine_;  // A file's data, which is quicker to copy than to read again.
  std::optional<Array> wanted_;
  std::int64_t first_checksum_ = 0;
  std::optional<bool> changed_;
};

}  // namespace clsweep
