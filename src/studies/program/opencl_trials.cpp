#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "kernel/check/user_harness.hpp"
#include "kernel/exec/declare.hpp"
#include "kernel/source/source.hpp"
#include "studies/program/trials.hpp"

namespace clsweep::capture {
namespace {

using enum LaunchConstraint;

// The groups that the driver gives a trivial kernel, as far as this one can take them.
Grid drivers_choice(Context& context, const cl::Kernel& entry, const Grid& global) {
  cl::Kernel probe{context.build("the probe of the driver's choice", embedded_source("local_size.cl")),
                   "local_size"};
  Grid local{};
  const cl::Buffer buffer{context.context, CL_MEM_READ_WRITE, sizeof local};
  probe.setArg(0, buffer);
  context.queue.enqueueNDRangeKernel(probe, cl::NullRange,
                                     global[2] > 0   ? cl::NDRange{global[0], global[1], global[2]}
                                     : global[1] > 0 ? cl::NDRange{global[0], global[1]}
                                                     : cl::NDRange{global[0]});
  context.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof local, local.data());
  const std::size_t most = entry.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(context.device);
  while (local[0] * local[1] * local[2] > most) {
    const auto i = static_cast<std::size_t>(std::ranges::max_element(local) - local.begin());
    while (global[i] % --local[i] != 0)
      continue;
  }
  return local;
}

class Trials {
 public:
  Trials(const SavedCall& call, const DeviceInfo& device, CrashGuard& guard)
      : context_(device), guard_(guard), own_(source_of(call)) {
    const Point any_point = point_of({.kernel = own_.name}, GiB, Workgroups{1}, {});
    signature_ = read_signature(context_, observer_.reader, own_, any_point);
    const auto& required = signature_.required_shape;
    const Grid local =
        call.local[0] > 0 ? call.local
        : required
            ? Grid{required->sides[0], required->sides[1], required->sides[2]}
            : drivers_choice(context_, entry_point(build_kernel(context_, own_, any_point), own_.entry, own_),
                             call.global);
    for (std::size_t i = 0; i < local.size() && call.global[i] > 0; ++i) {
      if (call.global[i] % local[i] != 0)
        throw InputError("its last group is smaller than the others");
      own_.captured->groups[i] = call.global[i] / local[i];
      own_.captured->shape.sides[i] = static_cast<std::uint32_t>(local[i]);
    }
    own_.arguments = arguments_of(call, signature_, launch().shape.size());
    if (std::ranges::none_of(own_.arguments, is_written, &Argument::role))
      throw InputError("it has no buffer that it could write");
  }

  TriedCall try_out() {
    TriedCall tried;
    try {
      const Observation& seen = replay();
      tried.bytes = harness_->byte_count()->moved;
      tried.can_be_searched = tried.bytes > Bytes{};
      tried.is_racy = seen.race.has_value();
      if (seen.race)
        tried.note = fmt::format("No advice: it has {}.", *seen.race);
      else if (!tried.can_be_searched)
        tried.note = "No advice: the saved call reads and writes nothing.";
      else if (signature_.required_shape)
        tried.note = "Its launch cannot change: the kernel requires this group size.";
      else if (tried.rules = find_rules(seen); tried.rules.constraint == fixed)
        tried.note =
            "Its launch cannot change: no other could be shown to give the same results on all data.";
      if (tried.rules.fold)
        tried.bytes = *tried.bytes - seen.arrays[tried.rules.partials].written.count;
    } catch (const Mismatch& mismatch) {
      tried.note = fmt::format("No advice: {}.", mismatch.what());
    } catch (const NotObserved& obstacle) {
      tried.note = fmt::format("No advice, since it was not observed: {}.", obstacle.what());
    }
    tried.kernel = described(tried.rules);
    if (tried.bytes > Bytes{})
      tried.kernel.bytes.emplace(std::to_string(tried.bytes->value));
    return tried;
  }

  bool holds(const LaunchRules& rules, Workgroups groups, Shape shape) try {
    const Observation& seen = replay();
    if (rules.fold && !holds_partial_results(seen, rules.partials))
      return false;
    load(rules);
    return is_proven(shape, rules.constraint == any ? std::optional{groups} : std::nullopt);
  } catch (const Mismatch&) {
    return false;
  } catch (const NotObserved&) {
    return false;
  }

 private:
  [[nodiscard]] const CapturedLaunch& launch() const { return own_.captured.value(); }
  [[nodiscard]] const Kernel& kernel() const { return kernels_.back(); }
  [[nodiscard]] Point own_point() const {
    return trusted_point(kernel(), kernel().type.value(), kernel().fixed_size.value(), {});
  }

  // The rules need the types, which a descriptor leaves to the declaration.
  [[nodiscard]] DescribedSource described(const LaunchRules& rules) const {
    DescribedSource typed = own_;
    for (std::size_t i = 0; i < typed.arguments.size(); ++i)
      typed.arguments[i].type =
          own_.arguments[i].type ? own_.arguments[i].type : signature_.parameters[i].type;
    DescribedSource result = under_rules(typed, rules);
    for (std::size_t i = 0; i < typed.arguments.size(); ++i)
      result.arguments[i].type = own_.arguments[i].type;
    return result;
  }

  void load(const LaunchRules& rules) {
    harness_.reset();
    kernels_.push_back(declare(context_, observer_.reader, described(rules)));
    rules_ = rules;
  }

  // Its arrays may hold anything after a launch that failed.
  template <class Work>
  auto with_harness(const Work& work) try {
    if (!harness_)
      harness_.emplace(context_, supports_, observer_, kernel(), own_point());
    return with_faults(work);
  } catch (const Fault&) {
    harness_.reset();
    throw;
  }

  Check check(const Point& point) {
    return with_harness([&] {
      BoundKernel bound{context_, kernel(), point, kernel().entry};
      harness_->prepare(bound);
      return harness_->check(bound, {Elements{0}, bound.length()}, Scrutiny::close);
    });
  }

  // Observes the program's own launch, holds it to the captured outputs, and gives each buffer the role that
  // it shows.
  const Observation& replay() {
    load({});
    std::optional<Check> failed;
    std::optional<Mismatch> overrun;
    if (!guard_.attempt("its own launch", [&] {
          try {
            for (int repeat = 0; repeat < 2 && !failed; ++repeat)
              if (const Check result = check(own_point()); result.problem)
                failed = result;
          } catch (const Mismatch& mismatch) {
            overrun = mismatch;
          }
          return true;
        }))
      throw Mismatch("its own launch crashed or hung in the replay");
    if (overrun)
      throw *overrun;
    if (failed)
      throw Mismatch("its own launch does not give the captured outputs again" +
                     (failed->warnings.empty() ? ", as with a race or with state outside its arguments"
                                               : "; it has " + failed->warnings.front()));
    const Observation& seen = harness_->trusted_observation();
    reading_ = &observer_.reader.reading(kernel(), own_point());
    for (const ArrayUse& array : reading_->arrays)
      if (array.parameter && own_.arguments[*array.parameter].role == Role::inout)
        narrow_role(*array.parameter, seen.arrays[*array.parameter]);
    return seen;
  }

  void narrow_role(std::size_t index, const ArrayTraffic& traffic) {
    Argument& buffer = own_.arguments[index];
    const auto is_it = [&](const ArrayUse& array) {
      return array.parameter && own_.owner_of(*array.parameter) == index;
    };
    if (std::ranges::none_of(reading_->arrays,
                             [&](const ArrayUse& array) { return is_it(array) && array.may_be_written; })) {
      buffer.role = Role::in;
      buffer.expected_file.reset();
    } else if (traffic.read.count == Bytes{} && std::ranges::count_if(reading_->arrays, is_it) == 1) {
      buffer.role = Role::out;
      if (traffic.written.count == buffer.file->size)
        buffer.file.reset();
    }
  }

  [[nodiscard]] bool holds_partial_results(const Observation& seen, std::size_t index) const {
    const auto& type = signature_.parameters[index].type;
    return own_.arguments[index].role == Role::out && !own_.arguments[index].type && type->lanes == 1 &&
           seen.arrays[index].written.count == type->size() * launch().group_count().value;
  }

  // The copy goes first, since it stops an overrun. With no count of groups, they cover the range.
  bool is_proven(Shape shape, std::optional<Workgroups> groups = {}) {
    const Point own = own_point();
    const Point point = groups ? point_of(own.variant, own.array, *groups, shape)
                               : covering_point(kernel(), own.variant, own.array, shape);
    if (shape.size() > context_.info.max_group_size)
      return false;
    return point == own || guard_.attempt(fmt::format("{} {}", Json(rules_).dump(), describe(point)), [&] {
      try {
        const bool is_shown = with_harness([&] {
          BoundKernel bound{context_, kernel(), own, kernel().entry};
          harness_->prepare(bound);
          return harness_->prove(point, Scrutiny::close).has_value();
        });
        return is_shown && check(point).holds_for;
      } catch (const Fault&) {
        return false;
      }
    });
  }

  [[nodiscard]] Shape with_side(std::size_t dimension, std::uint64_t side) const {
    Shape shape = launch().shape;
    shape.sides[dimension] = static_cast<std::uint32_t>(side);
    return shape;
  }

  [[nodiscard]] std::optional<Workgroups> same_count() const {
    return rules_.constraint == any ? std::optional{launch().group_count()} : std::nullopt;
  }

  bool takes_other_counts() {
    const std::uint64_t groups = launch().groups[0];
    return is_proven(launch().shape, Workgroups{groups * 2}) ||
           (groups > 1 && is_proven(launch().shape, Workgroups{divide_up(groups, 2)}));
  }

  bool takes_other_sizes() {
    for (std::size_t i = 0; i < launch().dimensions(); ++i)
      if (const std::uint64_t side = launch().shape.sides[i];
          is_proven(with_side(i, side * 2), same_count()) ||
          (side > 1 && is_proven(with_side(i, side / 2), same_count())))
        return true;
    return false;
  }

  // As it does behind a guard.
  bool takes_a_rounded_range() {
    for (std::size_t i = 0; i < launch().dimensions(); ++i) {
      Shape shape;
      for (shape.sides[i] = 3; launch().groups[i] * launch().shape.sides[i] % shape.sides[i] == 0;)
        ++shape.sides[i];
      // A reduction's tree may need a power of two.
      if (const std::uint64_t range = launch().groups[i] * launch().shape.sides[i]; range % 256 != 0)
        shape.sides[i] = static_cast<std::uint32_t>((range & -range) * 2);
      if (!is_proven(shape))
        return false;
    }
    return true;
  }

  // The least demanding change to the program first.
  [[nodiscard]] std::vector<LaunchRules> candidates(const Observation& seen) const {
    const LaunchUse& use = reading_->launch;
    const bool may_take_any = use.asks_for_its_size && launch().dimensions() == 1;
    std::vector<LaunchRules> all;
    if (use.has_tasks && may_take_any)
      all.push_back({any});
    if (use.has_tasks || !use.sees_its_group)
      all.push_back({each});
    for (std::size_t index = 0; use.may_fold && index < own_.arguments.size(); ++index)
      for (const Fold fold : values_of<Fold>())
        for (const LaunchConstraint constraint : {any, each})
          if (holds_partial_results(seen, index) && (constraint == each || may_take_any))
            all.push_back({.constraint = constraint, .fold = fold, .partials = index});
    if (use.has_tasks)
      all.push_back({same_groups});
    return all;
  }

  LaunchRules find_rules(const Observation& seen) {
    for (LaunchRules rules : candidates(seen)) {
      load(rules);
      const bool is_blind = rules.constraint == each && !reading_->launch.sees_its_group;
      if (!is_blind && !(rules.constraint == any ? takes_other_counts() : takes_other_sizes()))
        continue;
      const std::uint64_t size = launch().shape.size().value;
      rules.divides_range = rules.constraint == each && !takes_a_rounded_range();
      if (rules.constraint == any && !takes_other_sizes())
        rules.least_size = rules.most_size = size;
      // A search would overrun an array in local memory before it saw that it does.
      else if (std::ranges::any_of(reading_->arrays, [](const ArrayUse& array) { return !array.parameter; }))
        for (rules.most_size = size;
             is_proven(with_side(0, launch().shape.sides[0] * rules.most_size / size * 2), same_count());)
          rules.most_size *= 2;
      return rules;
    }
    return {};
  }

  Context context_;
  SupportPrograms supports_{context_};
  Observer observer_{context_};
  CrashGuard& guard_;
  DescribedSource own_;
  Signature signature_;
  const KernelReading* reading_ = nullptr;
  std::deque<Kernel> kernels_;  // The observer remembers them all. The last is loaded, under `rules_`.
  LaunchRules rules_;
  std::optional<UserHarness> harness_;
};

}  // namespace

TriedCall try_call(const SavedCall& call, const DeviceInfo& device, CrashGuard& guard) {
  return with_faults([&] { return Trials{call, device, guard}.try_out(); });
}

bool holds_for_call(const SavedCall& call, const LaunchRules& rules, Workgroups groups, Shape shape,
                    const DeviceInfo& device, CrashGuard& guard) {
  return with_faults([&] { return Trials{call, device, guard}.holds(rules, groups, shape); });
}

}  // namespace clsweep::capture
