#include "kernel/check/proof.hpp"

#include <algorithm>

#include "kernel/check/expected_outputs.hpp"
#include "kernel/source/size_macros.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

bool is_clean(const Observation& seen) {
  return !seen.overrun && !seen.race && seen.would_show_any_race;
}

// A descriptor can tell a kernel of its launch through a macro or a value. A macro that is the group's size
// has been read as that.
bool is_told_the_same(const Kernel& kernel, const Point& own, const Point& other) {
  return own.variant == other.variant && (kernel.tied_macros.empty() || has_size_macros(kernel)) &&
         std::ranges::all_of(kernel.arguments, [&](const Argument& one) {
           return value_at(kernel, one, own) == value_at(kernel, one, other);
         });
}

// The source was read with each parameter as an array of its own.
bool shares_an_irregular_output(const Kernel& kernel, const KernelReading& reading) {
  for (std::size_t i = 0; i < reading.arrays.size(); ++i)
    for (const ArrayUse& other : reading.arrays)
      if (const auto parameter = reading.arrays[i].parameter;
          (reading.launch.irregular >> i & 1) != 0 && parameter && other.parameter &&
          other.parameter != parameter && kernel.owner_of(*other.parameter) == kernel.owner_of(*parameter) &&
          (other.may_be_written || reading.arrays[i].may_be_written))
        return true;
  return false;
}

bool differs_only_in_partial_results(const Kernel& kernel, const KernelReading& reading,
                                     const Observation& own, const Observation& other) {
  for (std::size_t i = 0; i < reading.sites.size(); ++i)
    if (reading.sites[i].data_decides_on_it && reading.sites[i].follows_launch &&
        !(own.reached[i] && other.reached[i]))
      return false;
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const bool is_partial = kernel.arguments[i].owns_buffer() && follows_launch(kernel, kernel.arguments[i]);
    if (is_partial ? own.arrays[i].read.count + other.arrays[i].read.count > Bytes{}
                   : own.arrays[i] != other.arrays[i])
      return false;
  }
  return std::ranges::any_of(kernel.arguments, [](const Argument& one) { return one.fold.has_value(); });
}

}  // namespace

std::optional<HoldsFor> prove_launch(const Kernel& kernel, const KernelReading& reading, const Point& own,
                                     const Observation& of_own, const Point& other,
                                     const std::function<const Observation&()>& observe) {
  if (!is_clean(of_own) || !is_told_the_same(kernel, own, other))
    return std::nullopt;
  const LaunchUse& use = reading.launch;
  if (!use.sees_its_group && work_items_at(kernel, own) == work_items_at(kernel, other))
    return HoldsFor::every_call;
  const Observation& of_other = observe();
  if (!is_clean(of_other))
    return std::nullopt;
  if (use.has_tasks && of_own.tasks == of_other.tasks && of_own.arrays == of_other.arrays &&
      !shares_an_irregular_output(kernel, reading))
    return HoldsFor::these_arguments;
  // Nearly any part of the data has the same extreme, so no output would show a tree that fits only one size
  // of group.
  const bool has_extreme = std::ranges::any_of(
      kernel.arguments, [](const Argument& one) { return one.fold.value_or(Fold::sum) != Fold::sum; });
  if (use.may_fold && !(has_extreme && shape_of(own) != shape_of(other)) &&
      differs_only_in_partial_results(kernel, reading, of_own, of_other))
    return HoldsFor::if_folded;
  return std::nullopt;
}

}  // namespace clsweep
