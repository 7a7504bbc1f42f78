#include "analysis/findings/standings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>

namespace clsweep {
namespace {

constexpr double most_ratio_of_a_tie = 1.03;
// One group, a few, and about where a large GPU's curve ends its rise.
constexpr std::array equal_counts{Workgroups{1}, Workgroups{8}, Workgroups{64}};

using Members = std::vector<Headline>;

Gbps rate_of(const Pick& pick) {
  return pick.point.bandwidth;
}

bool has_shape(const Series* one) {
  return one->found.has_shape;
}

bool is_a_rise(const Series* one) {
  return one->found.is_only_a_rise();
}

bool is_a_search(const Series* one) {
  return one->kind == SeriesKind::search;
}

// `margin` is the least ratio that noise does not explain.
std::vector<Pick> level_with_the_first(std::vector<Pick> order, double margin) {
  const Pick best = order.front();
  std::erase_if(order, [&](const Pick& one) {
    return rate_of(best) / rate_of(one) >
           std::max(1 + level_within(noise_at(best), noise_at(one)).value, margin);
  });
  return order;
}

RankOutcome outcome_among(const std::vector<Pick>& highest) {
  if (highest.size() == 1)
    return RankOutcome::winner;
  return rate_of(highest.front()) / rate_of(highest.back()) <= most_ratio_of_a_tie ? RankOutcome::tie
                                                                                   : RankOutcome::unclear;
}

PeakRanking rank_peaks(const Members& members) {
  auto order = vector_of(members, &Headline::fastest);
  std::ranges::stable_sort(order, std::greater{}, rate_of);
  const auto highest = level_with_the_first(order, std::exp(noise_at(order[0]).luck_of_peak()));
  PeakRanking ranking{outcome_among(highest), order, highest,
                      !noise_at(order[0]).is_slight() || !noise_at(order[1]).is_slight()};
  for (const Headline& one : members)
    if (one.may_go_higher())
      ranking.may_go_higher.push_back(one.fastest.series);
  return ranking;
}

// A device needs more than `above`, and at most `at_most`.
struct NeedBounds {
  const Series* series;
  std::uint64_t above;
  std::optional<std::uint64_t> at_most;
  bool is_exact;
};

NeedRanking rank_needs(const Members& members, LaunchCount count) {
  auto needs = vector_of(members, [&](const Headline& one) {
    const Fewest& need = count == LaunchCount::workgroups ? one.best.groups : one.best.work_items;
    const auto at_most = one.may_go_higher() ? std::nullopt : need.at_most();
    return NeedBounds{need.pick.series, need.short_at, at_most,
                      at_most == need.at_least() && !need.is_upper_bound()};
  });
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

std::vector<Difference> differences_among(const Members& members) {
  const auto has = [](const Headline& one, auto kind) { return std::ranges::any_of(one.rivals, kind); };
  const Headline& first = members.front();
  const WorkKey& usual = first.fastest.series->work;
  std::set<Difference> found;
  for (const Headline& one : members) {
    const WorkKey& work = one.fastest.series->work;
    for (const auto& [difference, holds] :
         {std::pair{Difference::variant, work.type != usual.type || !work.width != !usual.width},
          {Difference::effort, has(one, is_a_search) != has(first, is_a_search) ||
                                   (!has(one, is_a_search) && has(one, is_a_rise) != has(first, is_a_rise))},
          {Difference::method, work.method != usual.method},
          {Difference::array_size, work.array != usual.array}})
      if (holds)
        found.insert(difference);
  }
  return {found.begin(), found.end()};
}

// A deep variant counts only where each device has one, or its grid would decide.
std::optional<EqualGroups> at_equal(Workgroups groups, const Members& members) {
  const auto best_of = [&](const Headline& one, const auto& holds) {
    return fastest_of(one.rivals, [&](const Series& series, const Measured& point) {
      return !is_a_search(&series) && holds(&series) && point.launch.groups == groups &&
             from_memory(series, point);
    });
  };
  const bool all_deep =
      std::ranges::all_of(members, [&](const Headline& one) { return best_of(one, is_a_rise).has_value(); });
  std::vector<Pick> order;
  for (const Headline& one : members)
    if (const auto best = best_of(one, [&](const Series* series) { return all_deep || !is_a_rise(series); }))
      order.push_back(*best);
  if (order.size() < 2)
    return std::nullopt;
  std::ranges::stable_sort(order, std::greater{}, rate_of);
  const RankOutcome outcome = outcome_among(level_with_the_first(order, 1));
  const bool overlap = are_apart(order[0].point.interval, order[1].point.interval) == false;
  return EqualGroups{groups, order,
                     outcome == RankOutcome::winner && overlap ? RankOutcome::unclear : outcome};
}

// Of the variants that several of them ran: the one of most devices, then the fastest.
std::optional<SameVariant> at_equal_work_items(const Members& members) {
  SeriesList curves;
  for (const Headline& one : members)
    append_to(curves, those_of(one.rivals, [](const Series& series) {
                return !is_a_search(&series) && !is_a_rise(&series) && series.is_from_memory();
              }));
  std::vector<Peers> shared = peers_of(curves);
  std::erase_if(shared, [](const Peers& peers) {
    return peers.members.size() < 2 || std::ranges::none_of(peers.members, has_shape);
  });
  if (shared.empty())
    return std::nullopt;
  const Peers& peers = *std::ranges::max_element(shared, {}, [](const Peers& one) {
    return std::tuple{one.members.size(), std::ranges::count_if(one.members, has_shape),
                      std::ranges::max(one.members, {}, &Series::peak)->peak()};
  });
  WorkItems last_knee;
  for (const Series* one : peers.members)
    last_knee = std::max(last_knee, one->found.knee.fewest_work_items.launch.work_items);
  return SameVariant{
      peers, contrast_of(peers.members, LaunchCount::work_items, last_knee.value),
      std::ranges::any_of(peers.members, [](const Series* one) { return !one->found.noise.is_slight(); })};
}

Ranking ranking_of(const WorkKey& job, const Members& members) {
  Ranking ranking{.job = job,
                  .members = members,
                  .differences = differences_among(members),
                  .peaks = rank_peaks(members),
                  .lead = at_equal_work_items(members)};
  for (const Workgroups groups : equal_counts)
    if (const auto figures = at_equal(groups, members))
      ranking.equal_groups.push_back(*figures);
  if (std::ranges::all_of(members, [](const Headline& one) {
        return std::ranges::none_of(one.rivals, has_shape) &&
               (one.may_go_higher() || one.fastest.series->varies_only_shape());
      }))
    return ranking;
  // A tool that holds the count of groups fixed says nothing of how few would do.
  if (std::ranges::all_of(members, [](const Headline& one) {
        return one.best.groups.count == LaunchCount::workgroups &&
               has_curves_by_size(*one.best.groups.pick.series);
      }))
    ranking.needs.push_back(rank_needs(members, LaunchCount::workgroups));
  // Deep variants trade depth for size of group, so with unequal ones the work-items say nothing of the
  // devices.
  const auto leanest =
      vector_of(members, [](const Headline& one) { return one.best.work_items.pick.series; });
  if (ranking.needs.empty() || std::ranges::none_of(leanest, is_a_rise) ||
      set_of(leanest, [](const Series* one) { return one->work.unroll; }).size() == 1)
    ranking.needs.push_back(rank_needs(members, LaunchCount::work_items));
  return ranking;
}

}  // namespace

Standings standings_of(SeriesSpan series) {
  const SoleTypes types{list_of(series)};
  const std::vector<DeviceKey> devices = devices_of(series);
  std::map<WorkKey, Members> jobs;
  for (const DeviceKey& device : devices) {
    for (const Headline& one : headlines_of(series_of(series, device))) {
      Members& members = jobs[types.filled_in(one.job)];
      if (!is_not_memory(one.fastest.point.flags) && (members.empty() || members.back().source() != device))
        members.push_back(one);
    }
  }
  Standings standings;
  std::set<DeviceKey> unmatched(devices.begin(), devices.end());
  for (const auto& [job, members] : jobs) {
    if (members.size() < 2)
      continue;
    if (!has_pattern(job))  // Those may be many, and have a table of their own.
      standings.rankings.push_back(ranking_of(job, members));
    for (const Headline& one : members)
      unmatched.erase(one.source());
  }
  standings.not_compared = {unmatched.begin(), unmatched.end()};
  return standings;
}

}  // namespace clsweep
