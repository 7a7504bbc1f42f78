#pragma once
// The arrays of one type and size, shared by all the kernels of a sweep.

#include <map>

#include "kernel/exec/support_program.hpp"

namespace clsweep {

// An array and the seed of the values that it holds.
struct SeededArray {  // NOLINT(bugprone-exception-escape): moving a cl::Buffer may throw.
  cl::Buffer buffer;
  cl_uint seed = 0;
};

class ArrayPool {
 public:
  ArrayPool(const Context& context, ElementType type, Bytes size)
      : context_(context), type_(type), size_(size) {}

  [[nodiscard]] bool serves(const Point& point) const {
    return point.variant.type == type_ && point.array == size_;
  }

  // Each is allocated, filled and verified at its first use.
  SeededArray input(std::size_t number, SupportProgram& support) { return slot(number + 2, support); }
  SeededArray output(SupportProgram& support) { return slot(0, support); }
  // A uint for each element, each once, in a random order.
  cl::Buffer permutation(SupportProgram& support);

 private:
  SeededArray slot(std::size_t number, SupportProgram& support);
  // `maker` names the support kernel that fills it, and `counter` the one that verifies it.
  const cl::Buffer& filled(std::size_t number, Bytes size, SupportProgram& support, const char* maker,
                           const char* counter);

  const Context& context_;
  ElementType type_;
  Bytes size_;
  std::map<std::size_t, Array> arrays_;
};

}  // namespace clsweep
