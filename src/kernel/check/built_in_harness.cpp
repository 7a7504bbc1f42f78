#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "kernel/check/harness.hpp"

namespace clsweep {
namespace {

using Problem = std::optional<std::string>;

struct LaunchChecker {
  BoundKernel& bound;
  SupportProgram& support;
  Window window;

  [[nodiscard]] Operands all_arrays() const {
    const Variant& variant = bound.point.variant;
    return {
        .buffers = bound.arrays(),
        .numbers = {static_cast<cl_uint>(variant.stride.value), static_cast<cl_uint>(variant.offset.value)},
        .length = bound.length()};
  }

  // Of an input, from the first element that is read for `part` to the last.
  [[nodiscard]] Window read_for(Window part) const {
    const Variant& variant = bound.point.variant;
    return {part.first * variant.stride.value + variant.offset,
            (part.count - Elements{1}) * variant.stride.value + Elements{1}};
  }

  void refill(const SeededArray& array, Window part) {
    support.run("fill", read_for(part), {.buffers = {array.buffer}, .numbers = {array.seed, 0}});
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
    if (bound.kernel.indexing == Indexing::scattered)
      support.run("poison_scattered", window,
                  {.buffers = {bound.output.value().buffer, bound.arrays().back()}});
    else if (bound.output)
      support.run("poison", window, {.buffers = {bound.output->buffer}});
    if (bound.kernel.has(Role::partials))
      support.run("poison", all_partials, {.buffers = {bound.partials}});
    if (finished)
      support.run("poison", part, {.buffers = {bound.total}});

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
          "fill_whole", read_for(window),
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
      support.run("plant", read_for({at, Elements{1}}),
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

class BuiltInHarness final : public Harness {
 public:
  BuiltInHarness(Context& context, SupportPrograms& supports, const Point& point)
      : context_(context), supports_(supports), pool_(context, point.variant.type, point.array) {}

  [[nodiscard]] bool serves(const Kernel& kernel, const Point& point) const override {
    return kernel.author == Author::built_in && pool_.serves(point);
  }

  void prepare(BoundKernel& bound) override {
    support_ = &supports_.of(bound.kernel, bound.point.variant.type);
    if (bound.kernel.has(Role::partials))
      attach_partials(bound);
    for (std::size_t index = 0; index < bound.buffers.size(); ++index) {
      const Role role = bound.kernel.arguments[index].role;
      if (bound.kernel.arguments[index].name == "index")
        bound.buffers[index] = pool_.permutation(*support_);
      else if (role == Role::in)
        bound.buffers[index] = bound.inputs.emplace_back(pool_.input(bound.inputs.size(), *support_)).buffer;
      else if (role == Role::out)
        bound.buffers[index] = bound.output.emplace(pool_.output(*support_)).buffer;
      else if (role == Role::partials)
        bound.buffers[index] = bound.partials;
    }
  }

  Check check(BoundKernel& bound, Window window, Scrutiny /*scrutiny*/) override {
    return LaunchChecker{bound, *support_, window}.check();
  }

 private:
  void attach_partials(BoundKernel& bound) {
    const Bytes element = size_of(bound.point.variant.type);
    const Bytes needed = element * bound.point.groups.value;
    if (needed > std::min(context_.info.max_buffer, GiB))
      throw Refusal(fmt::format("the partial results would take {}", describe(needed)));
    if (needed > partials_size_) {
      partials_size_ = {};
      partials_ =
          cl::Buffer{context_.context, CL_MEM_READ_WRITE, needed.value + finish_places * sizeof(cl_double)};
      total_ = cl::Buffer{context_.context, CL_MEM_READ_WRITE, sizeof(cl_double)};
      partials_size_ = needed;
    }
    bound.partials = partials_;
    bound.total = total_;
    if (!ends_in_one_launch(bound.point.variant.finish))
      return;
    // From the buffer's start, or Oclgrind loses track of what is initialised.
    const std::vector<char> zeros((needed + element * finish_places).value);
    context_.queue.enqueueWriteBuffer(partials_, CL_TRUE, 0, zeros.size(), zeros.data());
  }

  Context& context_;
  SupportPrograms& supports_;
  SupportProgram* support_ = nullptr;  // Of the prepared kernel.
  ArrayPool pool_;
  cl::Buffer partials_;
  cl::Buffer total_;
  Bytes partials_size_;
};

}  // namespace

std::unique_ptr<Harness> built_in_harness(Context& context, SupportPrograms& supports, const Point& point) {
  return std::make_unique<BuiltInHarness>(context, supports, point);
}

}  // namespace clsweep
