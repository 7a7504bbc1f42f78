// What a launch of a user's kernel should leave in its outputs: by a file, an expression, a reference kernel
// or the trusted launch.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "kernel/check/folding.hpp"
#include "kernel/exec/kernel_arrays.hpp"

namespace clsweep {

// Whether it is judged as a whole, and not element by element.
bool is_folded(const Kernel& kernel, const Argument& argument);

class ExpectedOutputs {
 public:
  // An output's elements are in its array's second buffer.
  struct Output {
    Bytes size;
    float floor = 1;  // Below this magnitude the tolerance is absolute.
    std::optional<Folded> folded;
  };

  ExpectedOutputs(Context& context, const Kernel& kernel, KernelArrays& arrays)
      : context_(context), kernel_(kernel), arrays_(arrays) {}

  // Works them out unless they are known, and gives the launch its buffers, with their first contents.
  void prepare(BoundKernel& bound, Window window);
  // Null where nothing is expected.
  [[nodiscard]] const Output* of(std::size_t index) const;
  // "the reference"
  [[nodiscard]] std::string origin_of(std::size_t index) const;
  // The launch that gave them.
  [[nodiscard]] const Point& point() const { return known_.value().first; }

 private:
  [[nodiscard]] const DataFile* file_of(std::size_t index) const;
  void learn(const Point& point, Window window);
  void evaluate_expressions(const BoundKernel& bound, Window window);

  Context& context_;
  const Kernel& kernel_;
  KernelArrays& arrays_;
  std::optional<std::pair<Point, Window>> known_;
  std::map<std::size_t, Output> outputs_;  // By argument.
};

// An absolute tolerance of the usual size would pass any result in data that is all tiny. So it follows the
// geometric mean of all results but zeros, which neither a boundary nor a few large ones move. A result that
// is worked out in another way can differ by the rounding of its terms, so it gets more room.
enum class Rounding { same, other };
float tolerance_floor(GuardedArray& array, const cl::Buffer& results, Window part, Rounding rounding);

}  // namespace clsweep
