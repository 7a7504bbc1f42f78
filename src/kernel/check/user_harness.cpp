#include "kernel/check/user_harness.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "kernel/check/launch_traffic.hpp"
#include "kernel/check/proof.hpp"

namespace clsweep {
namespace {

Window whole_of(const Point& point) {
  return {Elements{0}, elements_in(point.array, point.variant.type)};
}

// The trusted launch, with this point's macros.
Point trusted_like(const Kernel& kernel, const Point& point) {
  Point trusted = trusted_point(kernel, point.variant.type, point.array, whole_of(point).count);
  trusted.variant = point.variant;
  const Shape shape = why_ruled_out(kernel, trusted) ? shape_of(point) : shape_of(trusted);
  if (kernel.form == LaunchForm::each)
    return covering_point(kernel, point.variant, point.array, shape);
  return point_of(point.variant, point.array,
                  Workgroups{divide_up((trusted.groups * trusted.group_size).value, shape.size().value)},
                  shape);
}

void roles_are_borne_out(const CheckedLaunch& launch, Check& check) {
  for (const std::size_t index : launch.arrays.owners()) {
    const Argument& array = launch.kernel.arguments[index];
    if (launch.arrays.is_overwritten(index))
      add_doubt(check, Flag::unchecked,
                fmt::format("the kernel writes {}, so make its role inout", array.name));
    else if (array.role == Role::out && !array.file && launch.observed != nullptr &&
             launch.observed->arrays[index].read.count > Bytes{})
      add_doubt(check, Flag::unchecked,
                fmt::format("the kernel reads {} before it writes it, so make its role inout", array.name));
  }
}

void warn_of(Check& check, std::optional<Flag> flag, const std::string& cause) {
  add_doubt(check, flag, cause);
  check.warnings.push_back(cause);
}

}  // namespace

UserHarness::UserHarness(Context& context, SupportPrograms& supports, Observer& observer,
                         const Kernel& kernel, const Point& point)
    : context_(context),
      observer_(observer),
      kernel_(kernel),
      given_(context, supports, kernel, point, InputData::given),
      test_(context, supports, kernel, point, InputData::test) {}

const Observation* UserHarness::observe(const Point& point, Window window) try {
  const Observation& seen = observer_.observe(kernel_, point, window, given_.arrays);
  // Where the program itself goes beside an image, its driver lets it. The user came for that call's time.
  const auto program_does_so = [&] {
    return observer_.observe(kernel_, trusted_like(kernel_, point), window, given_.arrays)
        .overrun.has_value();
  };
  if (seen.overrun && !(seen.is_whole && program_does_so()))
    throw Mismatch(fmt::format("{} (in {}{} of {}){}", *seen.overrun,
                               !kernel_.captured && point == trusted_like(kernel_, point)
                                   ? "the trusted launch, which 'require' can change: "
                                   : "",
                               counted(point.groups.value, "group"), describe(shape_of(point)),
                               form_advice(kernel_)));
  return &seen;
} catch (const NotObserved& obstacle) {
  obstacle_ = obstacle.what();
  return nullptr;
}

const Observation& UserHarness::trusted_observation() const {
  if (trusted_ == nullptr)
    throw NotObserved(obstacle_);
  return *trusted_;
}

void UserHarness::prepare(BoundKernel& bound) {
  const Window whole = whole_of(bound.point);
  const Point trusted = trusted_like(kernel_, bound.point);
  // Rivals do one job, so they share the count of the trusted macros, and the faster has the more GB/s.
  Point standard = bound.point;
  standard.variant = kernel_.plain_variant(standard.variant.type, kernel_.trusted_definitions);
  standard_ = observe(trusted_like(kernel_, standard), whole);
  trusted_ = observe(trusted, whole);
  if (const auto count = byte_count(); count && count->moved == Bytes{} && !kernel_.is_from_a_program())
    throw Mismatch("the kernel reads and writes nothing of its arrays; see to its values");
  // With no regard for its launch's size, far too many work-items would leap the guards.
  if (!form_advice(kernel_).empty() &&
      bound.point.groups * bound.point.group_size > trusted.groups * trusted.group_size)
    observe(bound.point, whole);
  // An image has no guards at all. PoCL drops a write beside it, and Intel's CPU runtime puts that in the
  // next row.
  const auto is_written_image = [](const Argument& one) { return one.image && is_written(one.role); };
  if (!kernel_.is_from_a_program() && kernel_.form == LaunchForm::each &&
      std::ranges::any_of(kernel_.arguments, is_written_image) &&
      work_items_at(kernel_, bound.point) != work_items_at(kernel_, trusted))
    observe(bound.point, whole);
  // Only a launch shows whether an input that is not const is written.
  const auto may_be_written = [](const Argument& one) { return one.role == Role::in && !one.is_const; };
  if (!std::exchange(has_launched_, true) && std::ranges::any_of(kernel_.arguments, may_be_written)) {
    BoundKernel first{context_, kernel_, trusted, kernel_.entry};
    given_.arrays.attach(first);
    given_.arrays.run(first, whole);
  }
  given_.arrays.attach(bound);
  in_place_ = given_.arrays.owners();
  std::erase_if(in_place_, [&](std::size_t index) {
    if (trusted_ != nullptr)
      return trusted_->arrays[index].read.count == Bytes{} ||
             trusted_->arrays[index].written.count == Bytes{};
    return kernel_.arguments[index].role != Role::inout && !given_.arrays.is_overwritten(index);
  });
  restore_inputs(whole);
}

void UserHarness::restore_inputs(Window window) {
  for (const std::size_t index : in_place_)
    given_.arrays[index].reset(given_.arrays.part_of(index, window));
}

std::optional<ByteCount> UserHarness::byte_count() const {
  return standard_ != nullptr ? std::optional{bytes_in(kernel_, *standard_)} : std::nullopt;
}

std::optional<LaunchTraffic> UserHarness::traffic_of(BoundKernel& bound) try {
  const Window whole = whole_of(bound.point);
  const Observation& seen = observer_.observe(kernel_, bound.point, whole, given_.arrays, Requests::sampled);
  given_.arrays.attach(bound);
  restore_inputs(whole);
  if (!seen.is_whole)
    return std::nullopt;
  return launch_traffic(kernel_, observer_.reader.reading(kernel_, bound.point), seen);
} catch (const NotObserved&) {
  return std::nullopt;
}

Check UserHarness::run_checks(Case& data, const std::vector<LaunchCheck>& checks, BoundKernel& bound,
                              Window window) {
  data.expected.prepare(bound, window);
  if (const Window before = margin_before(window); before.count > Elements{0})
    data.arrays.reset(before);
  Check check{.launch = data.arrays.run(bound, window)};
  for (const LaunchCheck& next : checks)
    if (!check.problem)
      next({kernel_, bound.point, window, data.arrays, data.expected, trusted_}, check);
  return check;
}

Check UserHarness::check(BoundKernel& bound, Window window, Scrutiny scrutiny) {
  std::vector<LaunchCheck> checks = output_checks();
  checks.insert(checks.end(),
                {roles_are_borne_out, std::bind_front(&UserHarness::bytes_are_borne_out, this),
                 std::bind_front(&UserHarness::agrees_on_test_inputs, this),
                 [&](const CheckedLaunch& launch, Check& check) { is_observed(launch, scrutiny, check); }});
  Check check = run_checks(given_, checks, bound, window);
  if (check.problem) {
    // Wrong outputs often have a cause that has a line.
    if (const Observation* seen = scrutiny == Scrutiny::close ? observe(bound.point, window) : trusted_;
        seen != nullptr && seen->race)
      *check.problem += "; it has " + check.warnings.emplace_back(*seen->race);
    if (trusted_ != nullptr && trusted_->overrun)
      *check.problem += "; it has " + check.warnings.emplace_back("an overrun at " + *trusted_->overrun);
    *check.problem += form_advice(kernel_) + (trusted_ == nullptr ? "; not observed: " + obstacle_ : "");
  }
  given_.arrays.attach(bound);
  restore_inputs(window);
  return check;
}

void UserHarness::agrees_on_test_inputs(const CheckedLaunch& launch, Check& check) {
  // Unless it was observed, nobody knows what other data is safe.
  if (!kernel_.is_from_a_program() || is_captured(kernel_, launch.point) || trusted_ == nullptr ||
      trusted_->overrun)
    return;
  try {
    if (observer_.observe(kernel_, trusted_like(kernel_, launch.point), launch.window, test_.arrays).overrun)
      throw NotObserved("the program's own launch overruns there");
  } catch (const NotObserved& obstacle) {
    return add_doubt(check, Flag::unchecked,
                     fmt::format("it cannot be tried on other data: {}", obstacle.what()));
  }
  BoundKernel bound{context_, kernel_, launch.point, kernel_.entry};
  const Check other = run_checks(test_, output_checks(), bound, launch.window);
  if (other.problem)
    check.problem = "on other data, " + *other.problem;
  else if (other.flags.has(Flag::unchecked))
    add_doubt(check, Flag::unchecked, other.note);
}

void UserHarness::bytes_are_borne_out(const CheckedLaunch& launch, Check& check) const {
  if (!states_its_bytes(kernel_))
    check.flags.set(standard_ != nullptr ? Flag::counted : Flag::estimated);
  Bytes most;
  for (const std::size_t index : launch.arrays.owners())
    most = most +
           (trusted_ != nullptr
                ? trusted_->arrays[index].read.count + trusted_->arrays[index].written.count
                : launch.arrays[index].size() *
                      (is_written(kernel_.arguments[index].role) || launch.arrays.is_overwritten(index) ? 2
                                                                                                        : 1));
  if (const Bytes stated = traffic(kernel_, launch.point, whole_of(launch.point).count, byte_count());
      stated > most && (standard_ != nullptr || states_its_bytes(kernel_)))
    add_doubt(check, Flag::overcounted,
              fmt::format("{} {}, but a launch moves {}{}",
                          states_its_bytes(kernel_) ? "the descriptor counts" : "the trusted macros move",
                          counted(stated.value, "byte"), trusted_ != nullptr ? "" : "at most ",
                          with_commas(most.value)));
}

std::optional<HoldsFor> UserHarness::prove(const Point& point, Scrutiny scrutiny) try {
  const Point own = trusted_point(kernel_, point.variant.type, point.array, {});
  if (!kernel_.tied_macros.empty())
    observer_.reader.parsed(kernel_, point);  // It may be other code.
  return prove_launch(kernel_, observer_.reader.reading(kernel_, own), own, trusted_observation(), point,
                      [&]() -> const Observation& {
                        const Observation* seen =
                            scrutiny == Scrutiny::close ? observe(point, whole_of(point)) : nullptr;
                        return seen != nullptr ? *seen : throw NotObserved(obstacle_);
                      });
} catch (const NotObserved&) {
  return std::nullopt;
}

void UserHarness::is_observed(const CheckedLaunch& launch, Scrutiny scrutiny, Check& check) {
  const bool needs_proof = kernel_.is_from_a_program() && !is_captured(kernel_, launch.point);
  if (needs_proof && !check.flags.has(Flag::unchecked))
    check.holds_for = prove(launch.point, scrutiny);
  if (needs_proof && !check.holds_for)
    check.flags.set(Flag::unproven);
  if (check.holds_for == HoldsFor::if_folded)
    add_doubt(check, std::nullopt,
              "only the fold of its partial results is the same, so the program's second pass must change");
  const bool is_known = scrutiny == Scrutiny::usual || trusted_ == nullptr || check.holds_for;
  const Observation* seen = is_known ? trusted_ : observe(launch.point, launch.window);
  if (seen == nullptr)
    return warn_of(check, std::nullopt, "not observed: " + obstacle_);
  if (seen->overrun)
    warn_of(check, std::nullopt, *seen->overrun);
  if (seen->race)
    warn_of(check, Flag::racy, *seen->race);
}

}  // namespace clsweep
