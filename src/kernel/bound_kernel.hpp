#pragma once
// A compiled kernel with its buffers and launch sizes.

#include <optional>
#include <vector>

#include "kernel/array_pool.hpp"

namespace clsweep {

// One launch: a single kernel, or both passes of a reduction.
struct LaunchEvents {
  cl::Event first;
  cl::Event last;
};

struct BoundKernel {
  const Context& context;
  const Kernel& kernel;
  Point point;
  cl::Kernel entry;
  std::optional<cl::Kernel> reference;
  std::optional<cl::Kernel> second_pass;
  std::vector<SeededArray> inputs;
  std::optional<SeededArray> output;
  std::optional<SeededArray> spare;
  cl::Buffer partials;
  cl::Buffer total;  // Of the second pass.

  [[nodiscard]] Elements length() const { return elements_in(point.array, point.variant.type); }

  // The arrays in the order of the kernel's arguments.
  [[nodiscard]] std::vector<cl::Buffer> arrays() const;

  // Throws Refusal if the driver will not take the launch sizes.
  LaunchEvents enqueue(Window window);

  // The reference kernel, writing to the spare array, with a work-item for each element.
  void enqueue_reference(Window window);
};

// Checks one launch, as docs/method.md says. Leaves the inputs as it found them, unless it throws.
Check check_launch(BoundKernel& bound, SupportProgram& support, Window window);

}  // namespace clsweep
