#include "search/tune.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "kernel/spec/geometry.hpp"
#include "search/search.hpp"

namespace clsweep {
namespace {

constexpr Share yardstick_time{0.2};  // Of the time for a user's kernel.

// On arrays that are as large together as the user's, so that caches serve both alike.
Yardstick measure_yardstick(Sampler& sampler, const Kernel& kernel, const Point& point, const TuneGoal& goal,
                            Seconds time) {
  const Request request{.kernels = {nearest_built_in(kernel, point)}};
  const Kernel& ours = request.kernels.front();
  const Bytes share = footprint(kernel, point) / arrays_needed(request.kernels, point.array);
  const Bytes array =
      KiB * std::max<std::uint64_t>(1, std::min(share, sampler.info().max_buffer).value / KiB.value);
  const SearchSpace space{request, ours, ElementType::float32, array, sampler.info()};
  return {ours.name, search_peak(sampler, space, goal, time)};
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
    if (kernel.author == Author::user && !kernel.bytes_are_estimated)
      yardstick =
          measure_yardstick(sampler, kernel, trusted_point(kernel, problem.type, problem.array, Elements{1}),
                            goal, time * yardstick_time.value);
    // Another stride or offset is another job, and no rival.
    Request own = request;
    own.axes["stride"] = {std::to_string(problem.stride.value)};
    own.axes["offset"] = {std::to_string(problem.offset.value)};
    const SearchSpace space{own,           kernel,         problem.type,
                            problem.array, sampler.info(), {finishes.begin(), finishes.end()}};
    search_winners(sampler, space, goal, journal, end - goal.elapsed(), yardstick, result);
  }
  return results;
}

}  // namespace clsweep
