#include "kernel/check/expected_outputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "kernel/source/source.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

// A work-item for each element, and no more: a reference need not test its bounds.
Point reference_point(const Kernel& kernel, const Point& point, Window window) {
  if (kernel.form == LaunchForm::each)
    return covering_point(kernel, point.variant, point.array,
                          required_shape(kernel, point.variant).value_or(kernel.trusted_shape));
  const GroupSize size{std::gcd(window.count.value, kernel.trusted_shape.size().value)};
  return {point.variant, point.array, Workgroups{window.count.value / size.value}, size};
}

}  // namespace

bool is_folded(const Kernel& kernel, const Argument& argument) {
  return argument.expect.empty() && (argument.fold || follows_launch(kernel, argument));
}

const DataFile* ExpectedOutputs::file_of(std::size_t index) const {
  const auto& file = kernel_.arguments[index].expected_file;
  return file && arrays_.inputs() == InputData::given ? &*file : nullptr;
}

void ExpectedOutputs::learn(const Point& point, Window window) {
  known_.reset();
  outputs_.clear();
  std::optional<BoundKernel> bound;
  for (const std::size_t index : arrays_.outputs()) {
    const Argument& argument = kernel_.arguments[index];
    const bool folded = is_folded(kernel_, argument);
    if (!argument.expect.empty() || (folded && !argument.fold && kernel_.reference.empty()))
      continue;
    const DataFile* file = file_of(index);
    if (file == nullptr && !bound) {
      arrays_.attach(bound.emplace(context_, kernel_, point,
                                   kernel_.reference.empty() ? kernel_.entry : kernel_.reference));
      arrays_.reset(window);
      arrays_.run(*bound, window);
    }
    GuardedArray& array = arrays_[index];
    const Window part = arrays_.part_of(index, window);
    Output& output = outputs_[index] = {file != nullptr ? file->size : array.size()};
    if (folded) {
      output.folded = fold_partials(
          file != nullptr ? file->read({}, file->size) : array.read(array.buffer(), part), array.scalar());
      continue;
    }
    if (file == nullptr)
      array.copy_to(array.wanted(), part);
    else if (file->size == array.size())
      array.load_wanted(*file);
    output.floor = tolerance_floor(array, array.wanted(), part,
                                   kernel_.reference.empty() ? Rounding::same : Rounding::other);
  }
  known_ = {point, window};
}

// Before the launch, since a kernel that works in place destroys what they are worked out from.
void ExpectedOutputs::evaluate_expressions(const BoundKernel& bound, Window window) {
  for (const std::size_t index : arrays_.outputs()) {
    if (kernel_.arguments[index].expect.empty())
      continue;
    const cl::Program& program =
        build_kernel(context_, kernel_, bound.point, expectation_source(kernel_, bound.point.variant));
    Operands operands{.buffers = bound.arrays(), .length = bound.length()};
    operands.buffers.insert(operands.buffers.begin(), arrays_[index].wanted());
    for (const Argument& argument : kernel_.arguments)
      if (argument.role == Role::value && !argument.type_in(bound.point.variant).is_struct())
        operands.values.push_back(value_at(kernel_, argument, bound.point));
    arrays_[index].support().run_other({program, fmt::format("clsweep_expect_{}", index).c_str()},
                                       arrays_.part_of(index, window), operands);
    outputs_[index] = {arrays_[index].size(),
                       tolerance_floor(arrays_[index], arrays_[index].wanted(),
                                       arrays_.part_of(index, window), Rounding::other)};
  }
}

void ExpectedOutputs::prepare(BoundKernel& bound, Window window) {
  const Point& own = bound.point;
  const Point point = kernel_.reference.empty()
                          ? trusted_point(kernel_, own.variant.type, own.array, window.count)
                          : reference_point(kernel_, own, window);
  arrays_.attach(bound);
  // An array that is made anew, for a launch that gives it another length, loses its second buffer.
  const bool is_lost = std::ranges::any_of(outputs_, [&](const auto& output) {
    return !output.second.folded && !arrays_[output.first].has_wanted();
  });
  if (is_lost || known_ != std::pair{point, window})
    learn(point, window);
  arrays_.attach(bound);
  arrays_.reset(window);
  evaluate_expressions(bound, window);
}

const ExpectedOutputs::Output* ExpectedOutputs::of(std::size_t index) const {
  const auto found = outputs_.find(index);
  return found == outputs_.end() ? nullptr : &found->second;
}

std::string ExpectedOutputs::origin_of(std::size_t index) const {
  if (const DataFile* file = file_of(index))
    return printable(file->path.filename().string());
  if (!kernel_.reference.empty())
    return "the reference";
  const std::string& macros = point().variant.hints;
  return fmt::format("the trusted launch ({} of {}{}{})", counted(point().groups.value, "group"),
                     describe(shape_of(point())), macros.empty() ? "" : ", ", macros);
}

float tolerance_floor(GuardedArray& array, const cl::Buffer& results, Window part, Rounding rounding) {
  constexpr double terms_over_results = 256;
  const Tally exponents = array.support().tally("total_exponents", part, {.buffers = {results}});
  if (exponents.good == Elements{0})
    return rounding == Rounding::same ? 0 : 1;
  const double typical = std::exp2(static_cast<double>(exponents.total) / exponents.good.real());
  return static_cast<float>(std::min(typical * (rounding == Rounding::same ? 1 : terms_over_results), 1.0));
}

}  // namespace clsweep
