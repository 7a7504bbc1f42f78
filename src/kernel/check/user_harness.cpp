#include "kernel/check/user_harness.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

void leaves_its_inputs_alone(const CheckedLaunch& launch, Check& check) {
  for (const std::size_t index : launch.arrays.owners())
    if (launch.arrays.is_overwritten(index))
      add_doubt(
          check, Flag::unchecked,
          fmt::format("the kernel writes {}, so make its role inout", launch.kernel.arguments[index].name));
}

void counts_no_more_than_there_is(const CheckedLaunch& launch, Check& check) {
  const auto& [kernel, point, window, arrays, expected] = launch;
  Bytes most;
  for (const std::size_t index : arrays.owners())
    most = most + arrays[index].size() *
                      (is_written(kernel.arguments[index].role) || arrays.is_overwritten(index) ? 2 : 1);
  if (const Bytes counted_bytes = traffic(kernel, point, elements_in(point.array, point.variant.type));
      counted_bytes > most)
    add_doubt(
        check, Flag::overcounted,
        fmt::format("the descriptor counts {}, but reading each array and writing each output once moves {}",
                    describe(counted_bytes), describe(most)));
  check.flags.set(Flag::estimated, kernel.bytes_are_estimated);
}

}  // namespace

UserHarness::UserHarness(Context& context, SupportPrograms& supports, const Kernel& kernel,
                         const Point& point)
    : context_(context),
      kernel_(kernel),
      given_(context, supports, kernel, point, InputData::given),
      test_(context, supports, kernel, point, InputData::test) {
  checks_.insert(checks_.end(),
                 {std::bind_front(&UserHarness::agrees_on_test_inputs, this), leaves_its_inputs_alone,
                  std::bind_front(&UserHarness::reads_what_is_counted, this), counts_no_more_than_there_is});
}

void UserHarness::prepare(BoundKernel& bound) {
  rehearse(bound);
  // Only a launch shows whether an input that is not const is written.
  const auto may_be_written = [](const Argument& one) { return one.role == Role::in && !one.is_const; };
  if (!std::exchange(has_launched_, true) && std::ranges::any_of(kernel_.arguments, may_be_written)) {
    BoundKernel first{context_, kernel_,
                      trusted_point(kernel_, bound.point.variant.type, bound.point.array, bound.length()),
                      kernel_.entry};
    given_.arrays.attach(first);
    given_.arrays.run(first, {Elements{0}, bound.length()});
  }
  given_.arrays.attach(bound);
  restore_inputs({Elements{0}, bound.length()});
}

bool UserHarness::works_in_place() const {
  return std::ranges::any_of(given_.arrays.owners(), [&](std::size_t index) {
    return kernel_.arguments[index].role == Role::inout || given_.arrays.is_overwritten(index);
  });
}

// Far too many work-items would leap the guards, so a few too many go first.
void UserHarness::rehearse(const BoundKernel& bound) {
  if (rehearsed_ || form_advice(kernel_).empty())
    return;
  Point point = covering_point(kernel_, bound.point.variant, bound.point.array, shape_of(bound.point));
  point.groups = point.groups + Workgroups{1};
  if (bound.point.groups <= point.groups)
    return;
  BoundKernel rehearsal{context_, kernel_, point, kernel_.entry};
  given_.arrays.attach(rehearsal);
  given_.arrays.run(rehearsal, {Elements{0}, bound.length()});
  rehearsed_ = true;
}

Check UserHarness::run_checks(Case& data, const std::vector<LaunchCheck>& checks, BoundKernel& bound,
                              Window window) {
  data.expected.prepare(bound, window);
  if (const Window before = margin_before(window); before.count > Elements{0})
    data.arrays.reset(before);
  Check check{.launch = data.arrays.run(bound, window)};
  for (const LaunchCheck& next : checks)
    if (!check.problem)
      next({kernel_, bound.point, window, data.arrays, data.expected}, check);
  return check;
}

Check UserHarness::check(BoundKernel& bound, Window window) {
  Check check = run_checks(given_, checks_, bound, window);
  if (check.problem)
    *check.problem += form_advice(kernel_);
  given_.arrays.attach(bound);
  restore_inputs(window);
  return check;
}

void UserHarness::agrees_on_test_inputs(const CheckedLaunch& launch, Check& check) {
  if (!kernel_.captured || is_captured(kernel_, launch.point))
    return;
  BoundKernel bound{context_, kernel_, launch.point, kernel_.entry};
  const Check other = run_checks(test_, output_checks(), bound, launch.window);
  if (other.problem)
    check.problem = "on other data, " + *other.problem;
  else if (other.flags.has(Flag::unchecked))
    add_doubt(check, Flag::unchecked, other.note);
}

bool UserHarness::outputs_notice(std::size_t input, const Point& point, Window window,
                                 const std::function<void(GuardedArray&)>& change) {
  KernelArrays& arrays = given_.arrays;
  BoundKernel bound{context_, kernel_, trusted_point(kernel_, point.variant.type, point.array, window.count),
                    kernel_.entry};
  arrays.attach(bound);
  const auto outputs_checksum = [&] {
    arrays.reset(window);
    arrays.run(bound, window);
    std::uint64_t sum = 0;
    for (const std::size_t index : arrays.outputs())
      sum += static_cast<std::uint64_t>(arrays[index].checksum(arrays.part_of(index, window)));
    return sum;
  };
  if (!usual_checksum_)
    usual_checksum_ = outputs_checksum();
  change(arrays[input]);
  const bool noticed = outputs_checksum() != usual_checksum_;
  arrays[input].reset(arrays[input].whole());
  return noticed;
}

// A compiler drops the loads of an input on which no output depends.
void UserHarness::reads_what_is_counted(const CheckedLaunch& launch, Check& check) {
  const auto is_unused = [&](std::size_t index) {
    const Argument& input = kernel_.arguments[index];
    const auto is_expected_of = [&](const Argument& output) {
      return output.expect.find(input.name + "[") != std::string::npos;
    };
    return input.role == Role::in && !input.file && !kernel_.bytes && !kernel_.bytes_are_estimated &&
           !launch.arrays.is_overwritten(index) && std::ranges::none_of(kernel_.arguments, is_expected_of) &&
           !outputs_notice(index, launch.point, launch.window,
                           [](GuardedArray& array) { array.disturb(array.whole()); });
  };
  if (!unused_inputs_)
    std::ranges::copy_if(launch.arrays.owners(), std::back_inserter(unused_inputs_.emplace()), is_unused);
  for (const std::size_t index : *unused_inputs_)
    add_doubt(check, Flag::overcounted,
              fmt::format("no output depends on {}, so it may never be read", kernel_.arguments[index].name));
}

}  // namespace clsweep
