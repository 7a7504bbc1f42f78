// What stands round a measured kernel: its arrays, and the checks of what a launch leaves in them.
#pragma once

#include <memory>

#include "kernel/exec/bound_kernel.hpp"

namespace clsweep {

// After a Fault that is no Refusal, nobody knows what its arrays hold.
class Harness {
 public:
  virtual ~Harness() = default;

  [[nodiscard]] virtual bool serves(const Kernel& kernel, const Point& point) const = 0;
  // Gives the launch its buffers, ready for timed launches.
  virtual void prepare(BoundKernel& bound) = 0;
  // Whether a launch changes what it reads, and the work of putting that back.
  [[nodiscard]] virtual bool works_in_place() const { return false; }
  virtual void restore_inputs(Window /*window*/) {}
  virtual Check check(BoundKernel& bound, Window window, Scrutiny scrutiny) = 0;
  [[nodiscard]] virtual std::optional<ByteCount> byte_count() const { return std::nullopt; }
  // Observes the prepared launch over all of its elements.
  virtual std::optional<LaunchTraffic> traffic_of(BoundKernel& /*bound*/) { return std::nullopt; }
};

// All built-in kernels share it, for one type and size. It checks them as docs/method.md says.
std::unique_ptr<Harness> built_in_harness(Context& context, SupportPrograms& supports, const Point& point);

}  // namespace clsweep
