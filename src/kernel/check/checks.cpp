#include "kernel/check/checks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

constexpr Share least_written{0.9};
constexpr Share loosest_fold{0.05};  // A sum that rounding may spoil by more proves little.

using OutputCheck = void (*)(const CheckedLaunch&, std::size_t argument, Check&);
enum class Judged { by_element, by_fold };

LaunchCheck of_each_output(Judged judged, OutputCheck check_output) {
  return [=](const CheckedLaunch& launch, Check& check) {
    for (const std::size_t index : launch.arrays.outputs())
      if (!check.problem &&
          is_folded(launch.kernel, launch.kernel.arguments[index]) == (judged == Judged::by_fold))
        check_output(launch, index, check);
  };
}

// "3 of 1,024 output elements"
std::string some_elements(const CheckedLaunch& launch, std::size_t index, Elements some, Elements all) {
  return fmt::format("{} of {} {}", with_commas(some.value), with_commas(all.value),
                     launch.arrays.outputs().size() > 1 ? "elements of " + launch.kernel.arguments[index].name
                                                        : "output elements");
}

bool is_stated(const Kernel& kernel, const Argument& output) {
  return !output.expect.empty() || !kernel.reference.empty();
}

void keeps_to_its_window(const CheckedLaunch& launch, std::size_t index, Check& check) {
  const Window before = margin_before(launch.window);
  if (launch.arrays.part_of(index, launch.window) == launch.window &&
      launch.arrays[index].unchanged(before) != before.count)
    check.problem =
        "the kernel writes ahead of its window; see that 'first' and 'count' are in the right order";
}

// A launch that skips most of its output cannot have moved the bytes that are estimated. And the trusted
// macros must not set a standard by leaving out work.
void writes_what_is_counted(const CheckedLaunch& launch, std::size_t index, Check& check) {
  const Kernel& kernel = launch.kernel;
  const Argument& output = kernel.arguments[index];
  const Window part = launch.arrays.part_of(index, launch.window);
  if ((launch.observed != nullptr && kernel.definitions.empty()) || kernel.bytes ||
      kernel.bytes_are_estimated || output.file || !output.expect.empty() ||
      (output.role != Role::out && is_stated(kernel, output)) ||
      (part != launch.window && kernel.has(Role::first)))
    return;
  const Elements written = part.count - launch.arrays[index].unchanged(part);
  if (written / part.count >= least_written.value)
    return;
  const std::string few = fmt::format("only {} changed", some_elements(launch, index, written, part.count));
  if (output.role == Role::out)
    check.problem = few + "; loop over all of them, or give 'expect' or 'bytes'";
  else  // In place, an element may have been given the value that it had.
    add_doubt(check, Flag::overcounted, few + "; give 'expect' or 'bytes'");
}

void elements_agree(const CheckedLaunch& launch, std::size_t index, Check& check) {
  const Argument& output = launch.kernel.arguments[index];
  GuardedArray& array = launch.arrays[index];
  const ExpectedOutputs::Output* expected = launch.expected.of(index);
  if (expected == nullptr || expected->size != array.size())
    return add_doubt(check, Flag::unchecked, output.name + " has another length than in the trusted launch");
  const DataType type = output.type_in(launch.point.variant);
  const double tolerance = type.aggregate == Aggregate::mixed_struct ? 0 : launch.kernel.tolerance.value;
  const bool by_change = launch.arrays.inputs() == InputData::test &&
                         array.content().kind == Content::Kind::random && is_floating(type.scalar) &&
                         type.scalar != ElementType::float16 && tolerance > 0;
  const auto bad_in = [&](Window part) {
    if (!by_change)
      return part.count - array.agreeing(array.wanted(), part, Share{tolerance}, expected->floor);
    const Operands operands{
        .buffers = {array.buffer(), array.wanted()},
        .numbers = {std::bit_cast<cl_uint>(static_cast<float>(tolerance)), array.content().seed}};
    return part.count - array.support().tally("count_changed_alike", part, operands).good;
  };
  if (!is_stated(launch.kernel, output))
    check.flags.set(Flag::self_checked);
  const Window whole = launch.arrays.part_of(index, launch.window);
  const Elements bad = bad_in(whole);
  if (bad == Elements{0})
    return;
  Window first = whole;
  while (first.count > Elements{1}) {
    const Window half{first.first, first.count / 2};
    first = bad_in(half) > Elements{0} ? half : Window{half.first + half.count, first.count - half.count};
  }
  const auto value_in = [&](const cl::Buffer& buffer) {
    const long double value = number_in(array.read(buffer, first), array.scalar());
    return !is_floating(array.scalar())            ? fmt::format("{:.0f}", value)
           : value == poison_value(array.scalar()) ? "unwritten"
                                                   : fmt::format("{:.9g}", value);
  };
  check.problem = fmt::format(
      "{} {}: {}[{}] is {}, not {}", some_elements(launch, index, bad, whole.count),
      is_stated(launch.kernel, output) ? "are wrong" : "differ from " + launch.expected.origin_of(index),
      output.name, first.first.value, value_in(array.buffer()), value_in(array.wanted()));
}

// The additions that follow one another: a work-item's own, a group's, and those of groups that share a
// total.
double chain_of(const Point& point, Elements terms, const Folded& folded) {
  return terms.real() / (point.groups * point.group_size).real() + point.group_size.real() +
         point.groups.real() / static_cast<double>(std::max<std::uint64_t>(folded.stored, 1));
}

void fold_agrees(const CheckedLaunch& launch, std::size_t index, Check& check) {
  const auto& [kernel, point, window, arrays, expected, observed] = launch;
  const Argument& output = kernel.arguments[index];
  const ElementType type = arrays[index].scalar();
  const Folded got =
      fold_partials(arrays[index].read(arrays[index].buffer(), arrays.part_of(index, window)), type);
  const bool is_vouched_for = std::ranges::any_of(arrays.outputs(), [&](std::size_t other) {
    return !is_folded(launch.kernel, launch.kernel.arguments[other]);
  });
  if (output.role == Role::partials && got.stored < point.groups.value && (output.fold || !is_vouched_for)) {
    check.problem = "some groups stored no partial result, so their loads may never have run";
    return;
  }
  if (expected.of(index) == nullptr || expected.of(index)->folded->stored == 0) {
    if (definitions_in(point.variant) != kernel.trusted_definitions)
      add_doubt(
          check, Flag::unproven,
          fmt::format("nothing shows that these macros leave {} the same; give its 'fold'", output.name));
    return add_doubt(check, Flag::unchecked, "");
  }
  const Folded& wanted = *expected.of(index)->folded;
  // A reference may add up everything in one work-item.
  const double chain = chain_of(point, window.count, got) +
                       (kernel.reference.empty() ? chain_of(expected.point(), window.count, wanted)
                                                 : window.count.real() / static_cast<double>(wanted.stored));
  const auto agrees = [&](Fold fold) {
    return folds_agree(got, wanted, fold, type, launch.kernel.tolerance, chain);
  };
  const Fold fold = output.fold.value_or(Fold::sum);
  if (output.fold ? !agrees(fold) : std::ranges::none_of(values_of<Fold>(), agrees))
    check.problem = fmt::format("the {} of {} is {:.7g}, but {} gives {:.7g}", name(fold), output.name,
                                got.results[fold], expected.origin_of(index), wanted.results[fold]);
  else if (arrays.inputs() == InputData::test && wanted.magnitudes == 0)
    add_doubt(check, Flag::unchecked,
              fmt::format("on other data {} is all zero, which any launch would give", output.name));
  else if (!std::isfinite(wanted.magnitudes) && fold == Fold::sum)
    add_doubt(check, Flag::unchecked, fmt::format("the sum of {} is not finite", output.name));
  else if (fold == Fold::sum && rounding_of(type, chain) > loosest_fold)
    add_doubt(check, Flag::unchecked, "its sums are so long that rounding could hide an error");
  else if (kernel.reference.empty())
    check.flags.set(Flag::self_checked);
}

}  // namespace

std::vector<LaunchCheck> output_checks() {
  return {of_each_output(Judged::by_element, keeps_to_its_window),
          of_each_output(Judged::by_element, writes_what_is_counted),
          of_each_output(Judged::by_element, elements_agree), of_each_output(Judged::by_fold, fold_agrees)};
}

Window margin_before(Window window) {
  const Elements count = std::min(window.first, Elements{1024});
  return {window.first - count, count};
}

void add_doubt(Check& check, std::optional<Flag> flag, const std::string& cause) {
  if (flag)
    check.flags.set(*flag);
  if (check.note.find(cause) == std::string::npos)
    check.note += (check.note.empty() ? "" : "; ") + cause;
}

}  // namespace clsweep
