#pragma once
// Checks the launches of a user's kernel, as docs/kernels.md says.

#include "kernel/check/folding.hpp"
#include "kernel/exec/user_arrays.hpp"

namespace clsweep {

class UserChecker {
 public:
  UserChecker(Context& context, SupportPrograms& supports, const Kernel& kernel, const Point& point);

  [[nodiscard]] bool serves(const Kernel& kernel, const Point& point) const {
    return arrays_.serves(kernel, point);
  }

  // Readies the arrays for timed launches. Both throw Mismatch at a write out of bounds.
  void prepare(BoundKernel& bound);
  Check check(BoundKernel& bound, Window window);

 private:
  // What an output should be. Its elements are in the array's second buffer.
  struct Wanted {
    Bytes size;
    std::optional<Folded> folded;
    float floor = 1;  // Below this magnitude the tolerance is absolute.
  };
  // The launch that gave those.
  struct Standard {
    Point point;
    Window window;
    friend bool operator==(const Standard&, const Standard&) = default;
  };

  void attach(BoundKernel& bound);
  void rehearse(const BoundKernel& bound);
  void find_unused_inputs(const Point& trusted, Window window);
  void set_standard(const Standard& standard);
  void store_expectations(const BoundKernel& bound, Window window);
  Check check_against(const Standard& standard, BoundKernel& bound, Window window);
  std::optional<std::string> element_problem(std::size_t index, Window window, Check& check);
  std::optional<std::string> fold_problem(std::size_t index, const Point& point, Window window, Check& check);
  void judge_traffic(const Point& point, Check& check);
  [[nodiscard]] std::string standard_name(std::size_t index) const;

  Context& context_;
  const Kernel& kernel_;
  UserArrays arrays_;
  bool rehearsed_ = false;
  std::optional<std::vector<std::size_t>> unused_;
  std::optional<Standard> standard_;
  bool is_stale_ = false;
  std::map<std::size_t, Wanted> wanted_;  // By argument.
};

}  // namespace clsweep
