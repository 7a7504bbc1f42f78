#include "search/tune.hpp"

#include "analysis/curve/curve.hpp"
#include "kernel/spec/geometry.hpp"
#include "search/search.hpp"

namespace clsweep {
namespace {

constexpr Share yardstick_time{0.2};  // Of the time for a user's kernel.

// What sets one search apart from another. A first pass alone is no rival of a whole reduction.
struct Contest {
  ElementType type;
  Bytes array;
  std::string kernel;
  bool finished;
  friend auto operator<=>(const Contest&, const Contest&) = default;
};

Contest contest_of(const Variant& variant, Bytes array) {
  return {variant.type, array, variant.kernel, variant.finish != Finish::none};
}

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

}  // namespace

std::vector<Measurement> tune(Sampler& sampler, const Request& request, const TuneGoal& goal,
                              const Journal& journal) {
  std::map<Contest, std::set<Finish>> contests;
  for (const Variant& variant : variants_of(request, sampler.info()))
    for (const Bytes array : request.sizes)
      contests[contest_of(variant, array)].insert(variant.finish);

  std::vector<Measurement> winners;
  auto left = static_cast<double>(contests.size());
  for (const auto& entry : contests) {
    const Contest& contest = entry.first;
    const Kernel& kernel = request.kernel_of({.kernel = contest.kernel});
    const SearchSpace space{request,       kernel,         contest.type,
                            contest.array, sampler.info(), {entry.second.begin(), entry.second.end()}};
    // Most searches end early, so each may take more than its share, and the rest make do.
    const Seconds time = (goal.budget - goal.elapsed()) / std::max(1.0, left-- * 0.8);
    Journal own = journal;
    std::erase_if(own.earlier, [&](const Measurement& earlier) {
      return contest_of(earlier.point.variant, earlier.point.array) != contest;
    });
    std::vector<Measurement> found = own.earlier;
    if (found.empty() || !found.back().flags.has(Flag::leanest)) {
      const Seconds end = goal.elapsed() + time;
      Yardstick yardstick;
      if (kernel.author == Author::user && !kernel.bytes_are_estimated)
        yardstick = measure_yardstick(sampler, kernel,
                                      trusted_point(kernel, contest.type, contest.array, Elements{1}), goal,
                                      time * yardstick_time.value);
      own.record = [&](Measurement measurement, Share done) {
        measurement.yardstick = is_winner(measurement.flags) ? yardstick : Yardstick{};
        journal.record(measurement, done);
      };
      found = search_winners(sampler, space, goal, own, end - goal.elapsed());
    }
    std::erase_if(found, [](const Measurement& measurement) { return !is_winner(measurement.flags); });
    std::ranges::move(found, std::back_inserter(winners));
  }
  return winners;
}

}  // namespace clsweep
