#include "search/search.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "search/confirm.hpp"
#include "search/phases.hpp"

namespace clsweep {
namespace {

// Of one search's time. The rest is for measuring the winners again.
constexpr Share fastest_phase_ends{0.6};
constexpr Share leanest_phase_ends{0.92};
constexpr std::size_t finalists = 4;
constexpr int most_lean_attempts = 8;

// How a phase ended, and how many launches had been tried by then.
struct PhaseEnd {
  SearchEnd reason = SearchEnd::complete;
  std::size_t launches = 0;
};

PhaseEnd end_of_phase(const Climber& climber) {
  return {climber.out_of_time() ? SearchEnd::out_of_budget : SearchEnd::complete, climber.tried().size()};
}

// Each finish has its own best launch. The first starts from nothing, so it has two shares of the time.
PhaseEnd climb_with_each_finish(Climber& climber, const TuneGoal& goal, Seconds deadline) {
  const std::vector<Finish>& finishes = climber.space().finishes();
  PhaseEnd end;
  auto left = static_cast<double>(finishes.size() + 1);
  for (const Finish finish : finishes) {
    const double shares = finish == finishes.front() ? 2 : 1;
    climb_to_fastest(climber, finish, goal.elapsed() + (deadline - goal.elapsed()) * shares / left);
    left -= shares;
    if (climber.out_of_time())
      end = end_of_phase(climber);
  }
  return end;
}

// The best of each finish is among the finalists too, so that their figures can be set side by side.
std::optional<Point> fastest_finalist(Sampler& sampler, Climber& climber) {
  std::vector<Point> rivals;
  std::set<Finish> present;
  for (const Point& point : climber.best_rated(climber.tried().size()))
    if (present.insert(point.variant.finish).second || rivals.size() < finalists)
      rivals.push_back(point);
  if (rivals.empty())
    return std::nullopt;
  const auto ranking = rank_rivals(sampler, climber.space().kernel(), rivals, Effort::thorough);
  for (const Measurement& rival : ranking)
    climber.record(rival);
  return ranking.front().score() ? ranking.front().point : fastest_finalist(sampler, climber);
}

std::optional<Point> best_so_far(const Climber& climber) {
  const std::vector<Point> best = climber.best_rated(1);
  return best.empty() ? std::nullopt : std::optional{best.front()};
}

// Of the largest size that has reached the target. It aims a little high, so as to hold at the first attempt.
Point roughly_leanest(Climber& climber, const Point& fastest, Gbps target) {
  const Gbps aim = target * (1 + beyond_luck.value);
  Point known = fastest;
  for (const auto& [point, launch] : climber.tried())
    if (rate_of(launch) >= aim &&
        std::pair{point.group_size, known.groups} > std::pair{known.group_size, point.groups})
      known = point;
  const Point lean = fewest_groups(climber, known, aim).value_or(known);
  return lean.groups < fastest.groups ? lean : fastest;
}

// The two, the captured launch, and any that has since seemed faster, as far as they work.
std::vector<Point> last_rivals(Climber& climber, const Point& fastest, const Point& lean) {
  std::set<Point> rivals{fastest, lean, climber.space().captured().value_or(fastest)};
  for (const Point& best : climber.best_rated(1))
    if (climber.rate(best) > climber.rate(fastest) * (1 + beyond_luck.value))
      rivals.insert(best);
  std::erase_if(rivals, [&](const Point& point) {
    return !climber.space().allows(point) ||
           (climber.tried().contains(point) && climber.rate(point) == Gbps{0});
  });
  return {rivals.begin(), rivals.end()};
}

const Measurement& leanest_in(const std::vector<Measurement>& ranking, Share threshold) {
  const Measurement* leanest = &ranking.front();
  for (const Measurement& rival : ranking)
    if (rival.score() && rival.point.groups < leanest->point.groups &&
        rival.timing->bandwidth >= ranking.front().timing->bandwidth * threshold.value)
      leanest = &rival;
  return *leanest;
}

// A program's own launch may be so slow that there is time for only a few turns beside it.
Effort effort_to_confirm(const SearchResult& result, const TuneGoal& goal) {
  constexpr double thorough_launches = 100;
  const bool is_slow =
      result.captured && result.captured->latest.timing &&
      result.captured->latest.timing->typical * thorough_launches > goal.budget - goal.elapsed();
  return goal.is_brief() && is_slow ? Effort::usual : Effort::thorough;
}

struct Winners {
  Measurement fastest;
  Measurement leanest;
  bool lean_held = false;
};

// The figures that won are each the best of several, and so too high to report. So the two are measured
// afresh, and whichever rival is fastest now is the fastest. A lean launch that falls short of it gets more
// groups. All measurements but the winners' are recorded.
std::optional<Winners> confirm_winners(Sampler& sampler, Climber& climber, Point fastest,
                                       std::optional<Point> lean, Share threshold, Effort effort) {
  for (int attempt = 1;; ++attempt) {
    const auto ranking = rank_rivals(sampler, climber.space().kernel(),
                                     last_rivals(climber, fastest, lean.value_or(fastest)), effort);
    if (ranking.empty())
      return std::nullopt;
    const Measurement& best = ranking.front();
    const Measurement& leanest = leanest_in(ranking, threshold);
    const bool lean_held = lean && leanest.point.groups <= lean->groups;

    fastest = best.point;
    if (lean_held || attempt >= most_lean_attempts)
      lean.reset();
    if (lean)
      lean = climber.space().fuller(*lean);

    const bool settled = best.score() && !lean;
    for (const Measurement& rival : ranking)
      if (!settled || (&rival != &best && &rival != &leanest))
        climber.record(rival);
    if (settled)
      return Winners{best, leanest, lean_held};
  }
}

}  // namespace

void search_winners(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal, const Journal& journal,
                    Seconds time, const Yardstick& yardstick, SearchResult& result) {
  const Seconds start = goal.elapsed();
  Climber climber{sampler, space, goal, journal, result};
  if (const auto captured = space.captured())
    climber.rate(*captured);
  const PhaseEnd fast_end = climb_with_each_finish(climber, goal, start + time * fastest_phase_ends.value);
  const auto fastest = goal.is_brief() ? best_so_far(climber) : fastest_finalist(sampler, climber);
  if (!fastest)
    return;

  Point lean = *fastest;
  PhaseEnd lean_end;
  const auto target = [&] { return climber.rate(*fastest) * goal.threshold.value; };
  const bool chooses_its_groups = space.kernel().form != LaunchForm::each;
  if (chooses_its_groups && goal.is_brief()) {
    lean_end = fast_end;
    if (fast_end.reason == SearchEnd::complete)
      lean = roughly_leanest(climber, *fastest, target());
  } else if (chooses_its_groups) {
    lean = find_leanest(climber, *fastest, target(), start + time * leanest_phase_ends.value);
    lean_end = end_of_phase(climber);
    try_fewer_work_items(climber, lean, target());
  }

  auto winners =
      confirm_winners(sampler, climber, *fastest, lean, goal.threshold, effort_to_confirm(result, goal));
  if (!winners)
    return;
  if (!winners->lean_held && winners->leanest.point == winners->fastest.point)
    lean_end.reason = SearchEnd::none_leaner_held;
  winners->fastest.yardstick = winners->leanest.yardstick = yardstick;
  result.fastest_end = fast_end.reason;
  result.leanest_end = lean_end.reason;
  climber.record(
      result.fastest.emplace(as_winner(winners->fastest, Flag::fastest, fast_end.reason, fast_end.launches)));
  climber.record(
      result.leanest.emplace(as_winner(winners->leanest, Flag::leanest, lean_end.reason, lean_end.launches)));
}

std::optional<Gbps> search_peak(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal,
                                Seconds time) {
  const Journal unrecorded{.record = [](const Measurement&, Share) {}};
  SearchResult result;
  Climber climber{sampler, space, goal, unrecorded, result};
  climb_to_fastest(climber, Finish::none, goal.elapsed() + time);
  const auto best = climber.best_rated(1);
  return best.empty() ? std::nullopt
                      : sampler.measure(space.kernel(), best.front(), Effort::thorough).bandwidth();
}

}  // namespace clsweep
