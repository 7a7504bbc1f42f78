#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <limits>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "base/worker.hpp"
#include "kernel/check/user_harness.hpp"
#include "kernel/check/workbench.hpp"
#include "kernel/exec/declare.hpp"
#include "kernel/source/source.hpp"
#include "studies/program/size_options.hpp"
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
  explicit Trials(const CallOnDevice& on)
      : context_(on.bench.context),
        supports_(on.bench.supports),
        observer_(on.bench.observer),
        watchdog_(on.watchdog),
        own_(on.source) {
    const SavedCall& call = on.call;
    observer_.add_call(own_.name);
    watchdog_.expect();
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
    refuse_overlapping_outputs(call, any_point);
  }

  [[nodiscard]] DescribedSource untried() const { return described({}); }

  TriedCall try_out() {
    TriedCall tried;
    try {
      const Observation& seen = replay();
      tried.bytes = harness_->byte_count()->moved;
      tried.can_be_searched = tried.bytes > Bytes{};
      tried.is_racy = seen.race.has_value();
      if (seen.overrun)
        tried.note = fmt::format("No launch is advised: {}. OpenCL leaves that undefined.", *seen.overrun);
      else if (seen.race)
        tried.note = fmt::format("No launch is advised: it has {}.", *seen.race);
      else if (!tried.can_be_searched)
        tried.note = "No advice: the saved call reads and writes nothing.";
      else if (tried.rules = find_rules_and_macros(seen); tried.rules.constraint == fixed)
        tried.note =
            signature_.required_shape
                ? "Its launch cannot change: the kernel requires this group size."
                : "Its launch cannot change: no other could be shown to give the same results on all data.";
      if (tried.rules.divides_range)
        tried.padding = padding_advice();
      if (tried.rules.fold)
        tried.bytes = *tried.bytes - seen.arrays[tried.rules.partials].written.count;
    } catch (const Mismatch& mismatch) {
      tried.note = fmt::format("No advice: {}.", mismatch.what());
    } catch (const NotObserved& obstacle) {
      tried.note = fmt::format("No advice, since it was not observed: {}.", obstacle.what());
    }
    tried.kernel = described(tried.rules);
    tried.launch_time = launch_time_;
    if (tried.bytes > Bytes{})
      tried.kernel.bytes.emplace(std::to_string(tried.bytes->value));
    return tried;
  }

  bool holds(const LaunchRules& rules, std::span<const TiedMacro> macros, Workgroups groups,
             Shape shape) try {
    const Observation& seen = replay();
    if (!tie(macros))
      return false;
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
  [[nodiscard]] const Kernel& kernel() const { return kernel_.value(); }
  [[nodiscard]] Point own_point() const {
    return trusted_point(kernel(), kernel().type.value(), kernel().fixed_size.value(), {});
  }

  // The library has seen only that this data did not change. In separate buffers a race would not show.
  void refuse_overlapping_outputs(const SavedCall& call, const Point& point) try {
    for (const ArrayUse& array : observer_.reader.reading(own_, point).arrays)
      if (array.parameter && array.may_be_written &&
          call.overlapping.contains(own_.owner_of(*array.parameter)))
        throw InputError("it writes memory that another of its arguments overlaps");
  } catch (const NotObserved&) {
    // Then it gets no advice.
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
    watchdog_.expect();
    kernel_ = declare(context_, observer_.reader, described(rules));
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

  // False too, with no attempt, if a trial of this name has ended a worker.
  bool passes(const std::string& name, const std::function<bool()>& trial) {
    constexpr int most_crashes = 8;  // Each hang costs a whole time-out.
    bool passed = false;
    watchdog_.expect();
    const bool was_tried = take_risk(fmt::format("{}: {}", own_.name, name), [&] {
      passed = trial();
      require_device(context_);
    });
    crashes_ += was_tried ? 0 : 1;
    if (crashes_ > most_crashes)
      throw InputError("its replay crashed or hung");
    return passed;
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
    if (!passes("its own launch", [&] {
          try {
            for (int repeat = 0; repeat < 2 && !failed; ++repeat) {
              const Check result = check(own_point());
              launch_time_ = result.launch.host;
              if (result.problem)
                failed = result;
            }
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
    return point == own ||
           passes(fmt::format("{} {} {}", Json(rules_).dump(), own_.options, describe(point)), [&] {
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

  [[nodiscard]] std::uint64_t range_in(std::size_t dimension) const {
    return launch().groups[dimension] * launch().shape.sides[dimension];
  }

  // The nearest sides, above and below, that leave the range as it is.
  [[nodiscard]] std::vector<std::uint64_t> dividing_neighbours(std::size_t dimension) const {
    const std::uint64_t side = launch().shape.sides[dimension];
    std::vector<std::uint64_t> divisors;
    for (std::uint64_t other = 1; other <= context_.info.max_group_size.value; ++other) {
      if (other == side || range_in(dimension) % other != 0)
        continue;
      if (other < side)
        divisors.clear();
      divisors.push_back(other);
      if (other > side)
        break;
    }
    return divisors;
  }

  bool takes_other_sizes() {
    for (std::size_t i = 0; i < launch().dimensions(); ++i) {
      const std::uint64_t side = launch().shape.sides[i];
      std::vector sides{side * 2, side / 2};
      if (rules_.constraint == each && range_in(i) % (side * 2) != 0)
        std::ranges::copy(dividing_neighbours(i), std::back_inserter(sides));
      for (const std::uint64_t other : sides)
        if (other > 0 && is_proven(with_side(i, other), same_count()))
          return true;
    }
    return false;
  }

  [[nodiscard]] std::string padding_advice() const {
    constexpr std::uint64_t good_size = 64;
    constexpr std::uint64_t least_useful_size = 16;
    std::uint64_t best_size = 1;
    for (std::size_t i = 0; i < launch().dimensions(); ++i)
      best_size *= divisor_near(range_in(i), good_size, context_.info.max_group_size.value);
    if (best_size >= least_useful_size || launch().shape.size().value >= least_useful_size ||
        range_in(0) < good_size)
      return "";
    return fmt::format(
        "The kernel has no test of its bounds, so a group's size must divide {0}, which allows none that "
        "keeps the device's lanes busy. "
        "Pad the range: round that up to {1}, and have the kernel return at once if get_global_id(0) >= {0}. "
        "Then profile it again.",
        range_in(0), divide_up(range_in(0), good_size) * good_size);
  }

  // As it does behind a guard.
  bool takes_a_rounded_range() {
    for (std::size_t i = 0; i < launch().dimensions(); ++i) {
      const std::uint64_t range = range_in(i);
      // Tiny groups are slow to observe, and larger ones than its own may overrun local memory.
      auto side =
          static_cast<std::uint32_t>(std::clamp<std::uint64_t>(launch().shape.size().value - 1, 3, 63));
      while (range % side == 0)
        ++side;
      Shape shape;
      // A reduction's tree may need a power of two.
      shape.sides[i] = range % 256 == 0 ? side : 2U << std::countr_zero(range);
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
      // A required size may not follow the macros.
      const bool is_blind =
          rules.constraint == each && !reading_->launch.sees_its_group && own_.tied_macros.empty();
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

  // From now on these macros follow the launch, if their options have its values and the source can be read
  // so.
  bool tie(std::span<const TiedMacro> macros) try {
    const std::optional<DescribedSource> tied = with_tied(own_, macros);
    if (!tied)
      return false;
    watchdog_.expect();
    reading_ = &observer_.reader.reading(*tied, own_point());
    own_ = *tied;
    return true;
  } catch (const NotObserved&) {
    return false;
  } catch (const BuildFault&) {
    return false;
  }

  // The largest that the rules admit; zero if the size is not free at all.
  static std::uint64_t largest_size(const LaunchRules& rules) {
    if (rules.constraint == fixed || (rules.most_size > 0 && rules.least_size == rules.most_size))
      return 0;
    return rules.most_size > 0 ? rules.most_size : std::numeric_limits<std::uint64_t>::max();
  }

  // A change to the build is advised only where it frees the group's size.
  LaunchRules find_rules_and_macros(const Observation& seen) {
    const LaunchRules plain = signature_.required_shape ? LaunchRules{} : find_rules(seen);
    if (largest_size(plain) == std::numeric_limits<std::uint64_t>::max())
      return plain;
    const DescribedSource untied = own_;
    const KernelReading* its_reading = reading_;
    for (const std::vector<TiedMacro>& macros : size_macro_guesses(untied)) {
      if (!tie(macros))
        continue;
      if (const LaunchRules rules = find_rules(seen); largest_size(rules) > largest_size(plain))
        return rules;
      own_ = untied;
      reading_ = its_reading;
    }
    return plain;
  }

  Context& context_;
  SupportPrograms& supports_;
  Observer& observer_;
  Watchdog& watchdog_;
  int crashes_ = 0;
  Seconds launch_time_{};
  DescribedSource own_;
  Signature signature_;
  const KernelReading* reading_ = nullptr;
  std::optional<Kernel> kernel_;  // Under `rules_`.
  LaunchRules rules_;
  std::optional<UserHarness> harness_;
};

}  // namespace

DescribedSource describe_call(const CallOnDevice& call) {
  return with_faults([&] { return Trials{call}.untried(); });
}

TriedCall try_call(const CallOnDevice& call) {
  return with_faults([&] { return Trials{call}.try_out(); });
}

bool holds_for_call(const CallOnDevice& call, const TriedCall& first, Workgroups groups, Shape shape) {
  return with_faults(
      [&] { return Trials{call}.holds(first.rules, first.kernel.tied_macros, groups, shape); });
}

}  // namespace clsweep::capture
