// The one way to run and check a kernel that is not ours, whether a user described it or a program launched
// it.
#pragma once

#include <optional>
#include <vector>

#include "kernel/check/checks.hpp"
#include "kernel/check/harness.hpp"
#include "kernel/check/observer.hpp"

namespace clsweep {

class UserHarness final : public Harness {
 public:
  UserHarness(Context& context, SupportPrograms& supports, Observer& observer, const Kernel& kernel,
              const Point& point);
  UserHarness(const UserHarness&) = delete;
  UserHarness& operator=(const UserHarness&) = delete;
  ~UserHarness() override {
    clFinish(context_.queue());
  }  // Queued work may still use the arrays' host pages.

  [[nodiscard]] bool serves(const Kernel& kernel, const Point& point) const override {
    return given_.arrays.serves(kernel, point);
  }
  // Observes the variant's trusted launch before any other runs. This and `check` throw Mismatch at an access
  // out of bounds.
  void prepare(BoundKernel& bound) override;
  [[nodiscard]] bool works_in_place() const override { return !in_place_.empty(); }
  void restore_inputs(Window window) override;
  Check check(BoundKernel& bound, Window window, Scrutiny scrutiny) override;
  [[nodiscard]] std::optional<ByteCount> byte_count() const override;
  std::optional<LaunchTraffic> traffic_of(BoundKernel& bound) override;

  // Of the prepared variant. Throws NotObserved.
  [[nodiscard]] const Observation& trusted_observation() const;
  // Of a program's kernel, with no launch of its own text. Throws Mismatch.
  std::optional<HoldsFor> prove(const Point& point, Scrutiny scrutiny);

 private:
  // Arrays, and what a launch should make of them.
  struct Case {
    Case(Context& context, SupportPrograms& supports, const Kernel& kernel, const Point& point,
         InputData inputs)
        : arrays(context, supports, kernel, point, inputs), expected(context, kernel, arrays) {}
    KernelArrays arrays;
    ExpectedOutputs expected;
  };

  // Null if it cannot be observed.
  const Observation* observe(const Point& point, Window window);
  Check run_checks(Case& data, const std::vector<LaunchCheck>& checks, BoundKernel& bound, Window window);
  void agrees_on_test_inputs(const CheckedLaunch& launch, Check& check);
  void bytes_are_borne_out(const CheckedLaunch& launch, Check& check) const;
  void is_observed(const CheckedLaunch& launch, Scrutiny scrutiny, Check& check);

  Context& context_;
  Observer& observer_;
  const Kernel& kernel_;
  Case given_;
  Case test_;
  const Observation* trusted_ = nullptr;   // The prepared variant's trusted launch,
  const Observation* standard_ = nullptr;  // and that with the trusted macros.
  std::string obstacle_;                   // To the last observation that failed.
  bool has_launched_ = false;
  std::vector<std::size_t> in_place_;  // The arrays that a launch reads and changes.
};

}  // namespace clsweep
