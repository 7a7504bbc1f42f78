#pragma once
// The arrays of a user's kernel, for one type and size.

#include <memory>

#include "kernel/exec/bound_kernel.hpp"
#include "kernel/exec/guarded_array.hpp"

namespace clsweep {

// Captured data can hide a wrong launch, by being constant or by rounding. `test` replaces all of it
// that steers no address or loop.
enum class InputData { given, test };

class KernelArrays {
 public:
  KernelArrays(Context& context, SupportPrograms& supports, const Kernel& kernel, const Point& point,
               InputData inputs);

  [[nodiscard]] bool serves(const Kernel& kernel, const Point& point) const;

  // Gives the launch its buffers. Those whose length differs from the last launch's are made anew.
  void attach(BoundKernel& bound);
  [[nodiscard]] InputData inputs() const { return inputs_; }

  // The arguments that own a buffer, and those of them that are outputs.
  [[nodiscard]] const std::vector<std::size_t>& owners() const { return owners_; }
  [[nodiscard]] const std::vector<std::size_t>& outputs() const { return outputs_; }
  GuardedArray& operator[](std::size_t index) { return *arrays_.at(index); }

  // What a launch over this window may touch of an array: all of it, unless its length is `elements`.
  Window part_of(std::size_t index, Window window);
  // An input that the kernel has been seen to write.
  [[nodiscard]] bool is_overwritten(std::size_t index) const;
  // Puts back what a launch may have changed.
  void reset(Window window);
  // After a launch that `run` did not make: fetches the images, and looks for inputs that have changed.
  void take_results();
  // Throws Mismatch at a write out of bounds, this launch's or an earlier one's.
  Batch run(BoundKernel& bound, Window window);

 private:
  [[nodiscard]] Content content_of(std::size_t index, const Point& point) const;

  Context& context_;
  SupportPrograms& supports_;
  const Kernel& kernel_;
  ElementType type_;
  Bytes size_;
  InputData inputs_;
  std::vector<std::size_t> owners_;
  std::vector<std::size_t> outputs_;
  std::vector<std::unique_ptr<GuardedArray>> arrays_;  // By argument.
};

// What to add to a wrong result's note, if the launch's form is the likely cause.
std::string form_advice(const Kernel& kernel);

}  // namespace clsweep
