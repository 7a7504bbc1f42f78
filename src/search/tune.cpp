#include "search/tune.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "kernel/spec/geometry.hpp"
#include "search/ceilings.hpp"
#include "search/search.hpp"

namespace clsweep {
namespace {

constexpr Share yardstick_time{0.2};  // Of the time for a user's kernel.

Yardstick measure_yardstick(Ceilings& ceilings, Sampler& sampler, const Kernel& kernel,
                            const TuningProblem& problem, const TuneGoal& goal, Seconds time) {
  const Point point =
      trusted_point(kernel, problem.type, problem.array, elements_in(problem.array, problem.type));
  std::optional<ByteCount> bytes = sampler.byte_count(kernel, point);
  if (!bytes && !kernel.bytes_are_estimated)
    bytes = described_bytes(kernel, point);
  const auto ceiling =
      bytes && bytes->moved > Bytes{} ? ceilings.tuned_ceiling(*bytes, goal, time) : std::nullopt;
  return ceiling ? Yardstick{ceiling->kernel, ceiling->bandwidth} : Yardstick{};
}

// What the journal has of this search. It has winners only if it had ended: the leanest is its last row.
SearchResult earlier_result(const TuningProblem& problem, const Kernel& kernel, const Journal& journal) {
  SearchResult result{problem};
  const Measurement* fastest = nullptr;
  const Measurement* last = nullptr;
  for (const Measurement& earlier : journal.earlier) {
    if (problem_of(earlier.point.variant, earlier.point.array) != problem)
      continue;
    result.add(earlier, is_captured(kernel, earlier.point));
    last = &earlier;
    if (earlier.flags.has(Flag::fastest))
      fastest = &earlier;
  }
  if (fastest != nullptr && last->flags.has(Flag::leanest)) {
    result.fastest_end = recorded_end(result.fastest.emplace(*fastest));
    result.leanest_end = recorded_end(result.leanest.emplace(*last));
  }
  return result;
}

}  // namespace

std::vector<SearchResult> tune(Sampler& sampler, const Request& request, const TuneGoal& goal,
                               const Journal& journal) {
  std::map<TuningProblem, std::set<Finish>> problems;
  for (const Variant& variant : variants_of(request, sampler.info()))
    for (const Bytes array : request.sizes)
      problems[problem_of(variant, array)].insert(variant.finish);

  Ceilings ceilings{sampler};
  std::vector<SearchResult> results;
  auto left = static_cast<double>(problems.size());
  for (const auto& [problem, finishes] : problems) {
    const Kernel& kernel = request.kernel_of({.kernel = problem.kernel});
    // Most searches end early, so each may take more than its share, and the rest make do.
    const Seconds time = (goal.budget - goal.elapsed()) / std::max(1.0, left-- * 0.8);
    const Seconds end = goal.elapsed() + time;
    SearchResult& result = results.emplace_back(earlier_result(problem, kernel, journal));
    if (result.fastest)
      continue;
    Yardstick yardstick;
    const bool is_judged = kernel.author == Author::user && !goal.is_brief();
    if (is_judged)
      yardstick = measure_yardstick(ceilings, sampler, kernel, problem, goal, time * yardstick_time.value);
    // Another stride or offset is another job, and no rival.
    Request own = request;
    own.axes["stride"] = {std::to_string(problem.stride.value)};
    own.axes["offset"] = {std::to_string(problem.offset.value)};
    const SearchSpace space{own,           kernel,         problem.type,
                            problem.array, sampler.info(), {finishes.begin(), finishes.end()}};
    search_winners(sampler, space, goal, journal, end - goal.elapsed(), yardstick, result);
    if (is_judged && result.fastest)
      result.diagnosed = ceilings.diagnose(kernel, *result.fastest);
  }
  return results;
}

}  // namespace clsweep
