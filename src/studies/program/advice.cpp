#include "studies/program/advice.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "kernel/spec/geometry.hpp"
#include "search/confirm.hpp"
#include "studies/program/saved_call.hpp"

namespace clsweep::capture {
namespace {

constexpr Share worthwhile_gain{0.05};
// Every further partial result burdens a second pass that is not timed.
constexpr double as_good_with_fewer_partials = 1.02;
constexpr std::size_t most_candidates = 8;

Seconds time_of(const Measurement& measurement) {
  return measurement.timing.value().typical;
}

// The best first.
std::vector<Measurement> candidates_in(const SearchResult& result, const Kernel& kernel, Seconds own) {
  std::vector<Measurement> launches;
  for (const auto& [point, tried] : result.tried)
    if (!tried.failed && tried.latest.score() && !is_captured(kernel, point) &&
        time_of(tried.latest) * (1 + worthwhile_gain.value) <= own)
      launches.push_back(tried.latest);
  std::ranges::sort(launches, {}, [&](const Measurement& one) {
    return std::pair{!result.fastest || one.point != result.fastest->point, time_of(one)};
  });
  if (kernel.has(Role::partials) && !launches.empty())
    std::ranges::stable_sort(
        launches, {},
        [close = time_of(launches.front()) * as_good_with_fewer_partials](const Measurement& one) {
          return std::pair{time_of(one) > close, time_of(one) > close ? Workgroups{} : one.point.groups};
        });
  launches.resize(std::min(launches.size(), most_candidates));
  return launches;
}

// The search ends by measuring its winner afresh, in turns with the program's own launch.
Challenge beside_own(const SearchResult& result, const Kernel& kernel, const Point& candidate,
                     Sampler& sampler) {
  const Measurement& own = result.captured.value().latest;
  if (result.fastest && result.fastest->point == candidate &&
      lead_of(*result.fastest, own, worthwhile_gain) == Lead::clear)
    return {*result.fastest, own, Lead::clear};
  return challenge(sampler, kernel, candidate, own.point, worthwhile_gain);
}

std::string macros_to_change(const Kernel& kernel, const Point& own, const Point& point) {
  std::vector<std::string> changes;
  for (const TiedMacro& macro : kernel.tied_macros)
    if (const std::string before = describe(scope_of(kernel, own).at(macro.name)),
        after = describe(scope_of(kernel, point).at(macro.name));
        before != after)
      changes.push_back(fmt::format("-D {}={} in place of {}", macro.name, after, before));
  return changes.empty() ? ""
                         : fmt::format(
                               " Build it with {}, in a build of its own: other kernels and launches may "
                               "need the old one.",
                               listed(changes));
}

bool is_only_a_launch(const Kernel& kernel, const Point& own, const Point& point) {
  return macros_to_change(kernel, own, point).empty() && !kernel.has(Role::partials) &&
         std::ranges::none_of(kernel.arguments, [&](const Argument& argument) {
           return argument.role == Role::scratch &&
                  size_at(kernel, argument, point) > size_at(kernel, argument, own);
         });
}

std::string what_to_change(const Kernel& kernel, const Point& own, const Measurement& best) {
  const Point& point = best.point;
  Grid global = work_items_at(kernel, point);
  Grid local{shape_of(point).sides[0], shape_of(point).sides[1], shape_of(point).sides[2]};
  for (std::size_t i = kernel.captured.value().dimensions(); i < global.size(); ++i)
    global[i] = local[i] = 0;
  std::string text =
      fmt::format("a global size of {} and a local size of {}.", sides_text(global), sides_text(local));
  text += macros_to_change(kernel, own, point);
  for (const Argument& argument : kernel.arguments) {
    if (argument.role == Role::scratch && size_at(kernel, argument, point) > size_at(kernel, argument, own))
      text += fmt::format(" Give {} {} of local memory.", argument.name,
                          counted(size_at(kernel, argument, point).value, "byte"));
    if (argument.fold && best.holds_for == HoldsFor::if_folded)
      text = fmt::format(
          "This changes the results: {0} has one for each group, and only their {1} stays the same. It is "
          "valid only if the program "
          "needs nothing but that {1}, and was shown only for these values and sizes. If so, give {0} {2}, "
          "change the second pass to take "
          "them all, which the gain leaves out, and launch it with {3}",
          argument.name, name(*argument.fold), counted(point.groups.value, "element"), text);
  }
  if (best.holds_for == HoldsFor::if_folded)
    return text;
  return "Launch it with " + text +
         (best.holds_for == HoldsFor::every_call
              ? " That holds for every call with this global size."
              : " That holds for calls with these values and sizes, whatever the buffers hold.");
}

// Or else the diagnosis has a remedy that no launch is likely to match, or says that there is little to gain.
bool may_yield_to_a_launch(Limit limit) {
  return limit == Limit::unknown || limit == Limit::cache || limit == Limit::few_work_items ||
         limit == Limit::residency;
}

}  // namespace

void to_json(Json& json, const Advice& advice) {
  json = {advice.conclusion,   advice.own.count(),  advice.proven,          advice.ran_out_of_budget,
          advice.best.count(), advice.groups.value, advice.shape.sides,     advice.holds_for,
          advice.change,       advice.global,       advice.is_only_a_launch};
}

void from_json(const Json& json, Advice& advice) {
  advice = {json[0],
            Seconds{json[1].get<double>()},
            json[2],
            json[3],
            Seconds{json[4].get<double>()},
            Workgroups{json[5].get<std::uint64_t>()},
            {},
            json[7],
            json[8],
            json[9],
            json[10]};
  json[6].get_to(advice.shape.sides);
}

Advice advice_from(const SearchResult& result, const Kernel& kernel, std::optional<Seconds> in_program,
                   Sampler& sampler, const Journal& journal) {
  if (!result.captured || result.captured->failed || !result.captured->latest.timing)
    return {};
  const Point own = result.captured->latest.point;
  const auto own_time = [&](const Measurement& replay) {
    return std::min(time_of(replay), in_program.value_or(Seconds::max()));
  };
  Advice advice{Conclusion::inconsistent, own_time(result.captured->latest), 0,
                result.fastest_end == SearchEnd::out_of_budget};
  for (const auto& [point, tried] : result.tried) {
    // An overrun that shows only once a launch is observed is no sign of chance.
    if (tried.failed && tried.latest.timing)
      return advice;
    advice.proven += point != own && tried.latest.score() ? 1U : 0U;
  }
  advice.conclusion = advice.proven > 0 ? Conclusion::nothing_faster : Conclusion::nothing_else_proven;
  for (const Measurement& candidate : candidates_in(result, kernel, advice.own)) {
    const auto [best, replay, lead] = beside_own(result, kernel, candidate.point, sampler);
    if (!best.score())
      journal.revise({&best, 1}, Share{1});
    if (!replay.timing)
      return {Conclusion::inconsistent, advice.own};
    advice.conclusion = Conclusion::faster_only_once;
    if (lead == Lead::clear && time_of(best) * (1 + worthwhile_gain.value) <= own_time(replay))
      return {Conclusion::faster,
              own_time(replay),
              advice.proven,
              advice.ran_out_of_budget,
              time_of(best),
              best.point.groups,
              shape_of(best.point),
              best.holds_for.value(),
              what_to_change(kernel, own, best),
              work_items_at(kernel, best.point),
              is_only_a_launch(kernel, own, best.point)};
  }
  return advice;
}

std::string note_without_search(Limit limit) {
  return fmt::format("No other launch was tried: the budget ran out first{}.",
                     may_yield_to_a_launch(limit) ? "; raise --budget" : "");
}

std::string note_for(const Advice& advice, const std::string& padding, Limit limit) {
  using enum Conclusion;
  if (!padding.empty() && advice.conclusion != own_launch_failed && advice.conclusion != inconsistent)
    return (advice.conclusion == faster ? advice.change + " " : "") + padding;
  const std::string budget = !advice.ran_out_of_budget ? ""
                             : may_yield_to_a_launch(limit)
                                 ? " The budget ran out, so a faster launch may exist; raise --budget."
                                 : " The budget did not cover every launch.";
  const bool is_good = !advice.ran_out_of_budget && (limit == Limit::memory || limit == Limit::cache);
  switch (advice.conclusion) {
    case Conclusion::own_launch_failed:
      return "No launch is advised: its own launch did not pass in the search; see sweep.csv.";
    case Conclusion::inconsistent:
      return "No launch is advised: one launch was right at one time and wrong at another, as with a race.";
    case Conclusion::nothing_else_proven:
      return "No other launch was found that gives the same results and is nearly as fast." + budget;
    case Conclusion::nothing_faster:
      return fmt::format(
          "{} other launch that gives the same results is clearly faster, of {} that came close.{}",
          is_good ? "Its launch is already good: no" : "No", advice.proven, budget);
    case Conclusion::faster_only_once:
      return "No launch is advised: a launch was faster in the search, but not beside the program's own." +
             budget;
    case Conclusion::suits_one_call:
      return "No launch is advised: a faster launch suits the longest call, but not another that has other "
             "values or "
             "sizes.";
    case Conclusion::faster: break;
  }
  return advice.change + budget;
}

}  // namespace clsweep::capture
