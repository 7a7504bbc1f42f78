// The checks of a launch of a user's kernel, which docs/kernels.md lists.
#pragma once

#include <functional>
#include <vector>

#include "kernel/check/expected_outputs.hpp"
#include "kernel/check/observed_launch.hpp"

namespace clsweep {

// A launch that has just run, from the arrays' first contents and within their guards.
struct CheckedLaunch {
  const Kernel& kernel;
  const Point& point;
  Window window;
  KernelArrays& arrays;
  const ExpectedOutputs& expected;
  const Observation* observed;  // Its variant's trusted launch. Null if that could not be observed.
};

// It gives the Check a problem, which ends the list, or says how far it vouches for the launch.
using LaunchCheck = std::function<void(const CheckedLaunch&, Check&)>;

// Those that look only at what the launch left in the arrays.
std::vector<LaunchCheck> output_checks();

// Ahead of a window, where a launch must change nothing.
Window margin_before(Window window);

void add_doubt(Check& check, std::optional<Flag> flag, const std::string& cause);

}  // namespace clsweep
