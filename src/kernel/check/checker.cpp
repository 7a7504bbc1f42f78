#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "device/context.hpp"
#include "kernel/exec/bound_kernel.hpp"

namespace clsweep {
namespace {

using Problem = std::optional<std::string>;

struct LaunchChecker {
  BoundKernel& bound;
  SupportProgram& support;
  Window window;

  [[nodiscard]] Operands all_arrays() const { return {.buffers = bound.arrays(), .length = bound.length()}; }

  void refill(const SeededArray& array, Window part) {
    support.run("fill", part, {.buffers = {array.buffer}, .numbers = {array.seed, 0}});
  }

  Problem output_problem() {
    const Elements good = support.tally("count_expected", window, all_arrays()).good;
    if (good == window.count)
      return std::nullopt;
    return fmt::format("{} of {} output elements are wrong", with_commas((window.count - good).value),
                       with_commas(window.count.value));
  }

  Problem reduction_problem(const cl::Buffer& results, Window part) {
    const Tally got = support.tally("total_partials", part, {.buffers = {results}});
    if (got.good != part.count)
      return fmt::format("{} of {} partial results are missing or impossible",
                         with_commas((part.count - got.good).value), with_commas(part.count.value));
    const Tally wanted = support.tally("total_terms", window, all_arrays());
    if (wanted.good != window.count)
      return "the kernel that works out the expected result did not finish";
    if (got.total == wanted.total)
      return std::nullopt;
    if (bound.kernel.reduction->fold == Fold::max)
      return "the largest partial result is not the largest value";
    return fmt::format("the partial results add up to {}, not {}", got.total, wanted.total);
  }

  Check launch_once() {
    const bool finished = bound.point.variant.finish != Finish::none;
    const cl::Buffer& results = finished ? bound.total : bound.partials;
    const Window all_partials{Elements{0}, Elements{bound.point.groups.value}};
    const Window part = finished ? Window{Elements{0}, Elements{1}} : all_partials;
    if (bound.output)
      support.run("spoil", window, {.buffers = {bound.output->buffer}});
    if (bound.kernel.has(Role::partials))
      support.run("spoil", all_partials, {.buffers = {bound.partials}});
    if (finished)
      support.run("spoil", part, {.buffers = {bound.total}});

    const Batch launch = bound.run(window);
    Problem problem = bound.output ? output_problem() : std::nullopt;
    if (!problem && bound.kernel.reduction)
      problem = reduction_problem(results, part);
    return {problem, launch};
  }

  // With whole numbers of random sign every partial sum stays below 2^24, so even a float holds it exactly:
  // that bound lies over twenty standard deviations out.
  Check check_sum() {
    const auto limit = std::bit_floor(
        static_cast<cl_uint>(std::clamp(0x1p19 / std::sqrt(window.count.real()), 1.0, 1024.0)));
    for (const SeededArray& input : bound.inputs)
      support.run(
          "fill_whole", window,
          {.buffers = {input.buffer}, .numbers = {input.seed, &input == bound.inputs.data() ? limit : 2}});
    Check check = launch_once();
    for (const SeededArray& input : bound.inputs)
      refill(input, window);
    return check;
  }

  // A maximum hides every element but one, so that one is planted in turn at both ends and at seeded places.
  Check check_max() {
    std::mt19937_64 random{(bound.point.groups * bound.point.group_size).value};
    const std::uint64_t count = window.count.value;
    cl_uint turn = 0;
    Check check;
    for (const std::uint64_t offset : {std::uint64_t{0}, count - 1, random() % count, random() % count}) {
      const Elements at = window.first + Elements{offset};
      support.run("plant", {at, Elements{1}},
                  {.buffers = {bound.inputs.front().buffer}, .numbers = {turn++}});
      check = launch_once();
      refill(bound.inputs.front(), {at, Elements{1}});
      if (check.problem)
        break;
    }
    return check;
  }

  Check check() {
    if (!bound.kernel.reduction)
      return launch_once();
    return bound.kernel.reduction->fold == Fold::sum ? check_sum() : check_max();
  }
};

}  // namespace

Check check_launch(BoundKernel& bound, SupportProgram& support, Window window) {
  Check check = LaunchChecker{bound, support, window}.check();
  bound.context.queue.finish();  // Nothing of the check may run into the next timed batch.
  return check;
}

}  // namespace clsweep
