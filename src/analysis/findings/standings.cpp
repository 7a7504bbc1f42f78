#include "analysis/findings/standings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <tuple>

namespace clsweep {
namespace {

constexpr std::size_t most_rankings = 3;
constexpr double most_ratio_of_a_tie = 1.03;

// Its true peak may lie beyond what was measured.
bool may_go_higher(const Series& one) {
  return !one.found.has_shape || one.found.verdict == Verdict::still_rising ||
         one.completion == Completion::unfinished;
}

bool scatters(const Series* one) {
  return !one->found.noise.is_slight();
}

bool has_shape(const Series* one) {
  return one->found.has_shape;
}

PeakRanking rank_peaks(SeriesList order) {
  std::ranges::stable_sort(order, std::greater{}, &Series::peak);
  const Series& best = *order.front();
  const SeriesList highest = those_of(order, [&](const Series& one) {
    const double luck = std::exp(best.found.noise.luck_of_peak());
    return best.peak() / one.peak() <= std::max(1 + level_within(best, one).value, luck);
  });
  const bool is_tie = best.peak() / highest.back()->peak() <= most_ratio_of_a_tie;
  const RankOutcome shared = is_tie ? RankOutcome::tie : RankOutcome::unclear;
  return {highest.size() == 1 ? RankOutcome::winner : shared, order, highest,
          scatters(order[0]) || scatters(order[1]), those_of(order, may_go_higher)};
}

// A series needs more than `above`, and at most `at_most`.
struct NeedBounds {
  const Series* series;
  std::uint64_t above;
  std::optional<std::uint64_t> at_most;
  bool is_exact;
};

NeedBounds need_bounds(const Series& one, LaunchCount count) {
  const Need& least = one.found.least_need();
  NeedBounds bounds{&one, count_of(least.short_of(count).value_or(Measured{}), count), std::nullopt, false};
  if (const auto sure = one.found.sure_need(); sure && !may_go_higher(one))
    bounds.at_most = sure->count(count);
  bounds.is_exact = bounds.at_most == least.count(count) && !least.is_upper_bound(count);
  return bounds;
}

NeedRanking rank_needs(const SeriesList& members, LaunchCount count) {
  auto needs = vector_of(members, [&](const Series* one) { return need_bounds(*one, count); });
  std::ranges::stable_sort(needs, {},
                           [](const NeedBounds& need) { return need.at_most.value_or(UINT64_MAX); });
  const NeedBounds& least = needs.front();
  const auto against = needs.size() == 2 && needs[1].is_exact ? needs[1].at_most : std::nullopt;
  NeedRanking ranking{count, RankOutcome::tie, {}, least.at_most, least.is_exact, against};
  for (const NeedBounds& need : needs) {
    if (least.at_most && need.above >= *least.at_most)
      continue;
    ranking.fewest.push_back(need.series);
    if (!need.is_exact || need.at_most != least.at_most)
      ranking.outcome = RankOutcome::unclear;
  }
  if (ranking.fewest.size() == 1)
    ranking.outcome = RankOutcome::winner;
  return ranking;
}

std::vector<Difference> differences_among(const SeriesList& members) {
  const WorkKey& first = members.front()->work;
  std::set<Difference> found;
  for (const Series* one : members)
    for (const auto& [difference, holds] :
         {std::pair{Difference::variant, one->work.type != first.type || one->work.width != first.width},
          {Difference::layout, one->work.layout != first.layout},
          {Difference::method, one->work.method != first.method},
          {Difference::array_size, one->work.array != first.array}})
      if (holds)
        found.insert(difference);
  return {found.begin(), found.end()};
}

Ranking ranking_of(const Peers& peers) {
  const SeriesList& members = peers.members;
  Ranking ranking{.peers = peers,
                  .differences = differences_among(members),
                  .peaks = rank_peaks(members),
                  .is_noisy = std::ranges::any_of(members, scatters)};
  if (std::ranges::none_of(members, has_shape))
    return ranking;
  // A tool that holds the count of groups fixed says nothing of how few would do.
  if (std::ranges::all_of(members, [](const Series* one) {
        return has_curves_by_size(*one) && one->found.knee.fewest_groups;
      }))
    ranking.needs.push_back(rank_needs(members, LaunchCount::workgroups));
  ranking.needs.push_back(rank_needs(members, LaunchCount::work_items));
  WorkItems last_knee;
  for (const Series* one : members)
    last_knee = std::max(last_knee, one->found.knee.fewest_work_items.launch.work_items);
  ranking.lead = contrast_of(members, LaunchCount::work_items, last_knee.value);
  return ranking;
}

}  // namespace

Standings standings_of(SeriesSpan series) {
  std::vector<Peers> candidates = peers_of(series);
  auto unmatched = set_of(of_kind(series, SeriesKind::sweep), &Series::source);
  for (Peers& peers : candidates)
    std::erase_if(peers.members, [](const Series* one) {
      return one->kind == SeriesKind::search || !one->is_from_memory();
    });
  std::erase_if(candidates, [](const Peers& peers) { return peers.members.size() < 2; });
  for (const Peers& peers : candidates)
    for (const Series* one : peers.members)
      unmatched.erase(one->source);

  // First those that bring in most devices, then a kernel's fastest variant; each kernel once.
  std::set<DeviceKey> devices;
  std::set<WorkKey> kernels;
  const auto is_new = [&](const Series* one) { return !devices.contains(one->source); };
  const auto news = [&](const Peers& peers) {
    return std::tuple{std::ranges::count_if(peers.members, is_new), !kernels.contains(kernel_of(peers.work)),
                      peers.members.size(), std::ranges::count_if(peers.members, has_shape),
                      std::ranges::max(peers.members, {}, &Series::peak)->peak()};
  };
  Standings standings{.not_compared = {unmatched.begin(), unmatched.end()}};
  while (!candidates.empty() && standings.rankings.size() < most_rankings) {
    const auto next = std::ranges::max_element(candidates, {}, news);
    if (std::ranges::none_of(next->members, is_new) && kernels.contains(kernel_of(next->work)))
      break;
    standings.rankings.push_back(ranking_of(*next));
    for (const Series* one : next->members)
      devices.insert(one->source);
    kernels.insert(kernel_of(next->work));
    candidates.erase(next);
  }
  return standings;
}

}  // namespace clsweep
