#pragma once
// The bytes of one of the program's buffers or images. Everything here throws NotSaved.

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "intercept/waiting.hpp"

namespace clsweep::preload {

class Contents {
 public:
  explicit Contents(cl_mem memory);

  // Of an image, with its texels tightly packed.
  [[nodiscard]] std::size_t size() const { return texel_ * sides_[0] * sides_[1] * sides_[2]; }
  [[nodiscard]] bool is_image() const { return type_ != CL_MEM_OBJECT_BUFFER; }
  [[nodiscard]] Json description() const;
  [[nodiscard]] bool is_same(const Contents& other) const;
  [[nodiscard]] bool overlaps(const Contents& other) const;

  // In pieces, until `take` returns false.
  void read(cl_command_queue queue, Waiting& waiting,
            const std::function<bool(std::string_view)>& take) const;

 private:
  // The region of about a piece's size that starts there.
  [[nodiscard]] Sides piece_at(const Sides& origin) const;

  cl_mem memory_;
  cl_mem_object_type type_;
  std::size_t texel_ = 1;
  Sides sides_{1, 1, 1};
  // Where it lies, if it is a sub-buffer or an image over another object.
  cl_mem whole_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

// A hash of all that a kernel is given but what its memory holds: values, sizes, formats, samplers, and which
// arguments share memory. Processes and runs agree on it.
std::uint64_t fingerprint_of(const std::vector<Argument>& arguments);

}  // namespace clsweep::preload
