// The one way to run and check a kernel that is not ours, whether a user described it or a program launched
// it.
#pragma once

#include <optional>
#include <vector>

#include "kernel/check/checks.hpp"
#include "kernel/check/harness.hpp"

namespace clsweep {

class UserHarness final : public Harness {
 public:
  UserHarness(Context& context, SupportPrograms& supports, const Kernel& kernel, const Point& point);
  UserHarness(const UserHarness&) = delete;
  UserHarness& operator=(const UserHarness&) = delete;

  [[nodiscard]] bool serves(const Kernel& kernel, const Point& point) const override {
    return given_.arrays.serves(kernel, point);
  }
  // This and `check` throw Mismatch at a write out of bounds.
  void prepare(BoundKernel& bound) override;
  [[nodiscard]] bool works_in_place() const override;
  void restore_inputs(Window window) override { given_.arrays.restore_inputs(window); }
  Check check(BoundKernel& bound, Window window) override;

  KernelArrays& arrays() { return given_.arrays; }
  // Whether the trusted launch gives other outputs once `change` has been made to this input.
  bool outputs_notice(std::size_t input, const Point& point, Window window,
                      const std::function<void(GuardedArray&)>& change);

 private:
  // Arrays, and what a launch should make of them.
  struct Case {
    Case(Context& context, SupportPrograms& supports, const Kernel& kernel, const Point& point,
         InputData inputs)
        : arrays(context, supports, kernel, point, inputs), expected(context, kernel, arrays) {}
    KernelArrays arrays;
    ExpectedOutputs expected;
  };

  void rehearse(const BoundKernel& bound);
  Check run_checks(Case& data, const std::vector<LaunchCheck>& checks, BoundKernel& bound, Window window);
  void agrees_on_test_inputs(const CheckedLaunch& launch, Check& check);
  void reads_what_is_counted(const CheckedLaunch& launch, Check& check);

  Context& context_;
  const Kernel& kernel_;
  Case given_;
  Case test_;
  std::vector<LaunchCheck> checks_ = output_checks();
  bool rehearsed_ = false;
  bool has_launched_ = false;
  std::optional<std::uint64_t> usual_checksum_;
  std::optional<std::vector<std::size_t>> unused_inputs_;
};

}  // namespace clsweep
