#include "sweep/tune.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "sweep/search_space.hpp"

namespace clsweep {
namespace {

// Of one search's time. The rest is for measuring the winners again.
constexpr Share fastest_phase_ends{0.6};
constexpr Share leanest_phase_ends{0.92};
constexpr Share worthwhile_peak_gain{0.0005};
constexpr Share worthwhile_lean_gain{0.005};  // Less would seldom save a group.
constexpr std::size_t finalists = 4;
// The least factors from one group count to the next: for one variant, and between comparisons of variants.
constexpr double first_stride = 1.05;
constexpr double comparison_stride = 1.25;
constexpr double as_many_as_cover = std::numeric_limits<double>::max();

class Search {
 public:
  Search(Sampler& sampler, const Kernel& kernel, const SearchSpace& space, const TuneGoal& goal,
         const Journal& journal)
      : sampler_(sampler), kernel_(kernel), space_(space), goal_(goal), journal_(journal) {}

  std::vector<Measurement> run(Seconds time) {
    const Seconds start = goal_.elapsed();
    deadline_ = start + time * fastest_phase_ends.value;
    climb_to_fastest();
    const auto fastest = confirm_fastest(budget_note("faster"));
    if (!fastest)
      return {};
    deadline_ = start + time * leanest_phase_ends.value;
    const Gbps target = fastest->timing->bandwidth * goal_.threshold.value;
    worthwhile_gain_ = worthwhile_lean_gain;
    const Point leanest = find_leanest(fastest->point, target);
    return {*fastest, confirm_leanest(leanest, *fastest, target, budget_note("leaner"))};
  }

 private:
  using Moves = std::vector<Point> (Search::*)(const Point&) const;

  [[nodiscard]] bool out_of_time() const { return goal_.elapsed() > deadline_; }
  [[nodiscard]] double units() const { return sampler_.info().compute_units.real(); }

  [[nodiscard]] std::string budget_note(std::string_view better) const {
    if (!out_of_time())
      return "";
    return fmt::format("the budget ran out after {} launches, so a {} one may exist; raise --budget",
                       rates_.size(), better);
  }

  void keep(const Measurement& measurement) {
    journal_.record(measurement, Share{goal_.elapsed() / goal_.budget});
  }

  Gbps measure_anew(const Point& point, Effort effort = Effort::usual) {
    const Measurement measurement = sampler_.measure(kernel_, point, effort);
    keep(measurement);
    return measurement.bandwidth().value_or(Gbps{0});
  }

  // Zero for a launch that does not work.
  Gbps rate(const Point& point) {
    if (!rates_.contains(point))
      rates_[point] = measure_anew(point);
    return rates_.at(point);
  }

  // A challenger has to win twice, or one lucky sample would end the climb on a noisy device.
  bool beats(const Point& challenger, const Point& holder) {
    const Gbps needed = rate(holder) * (1 + worthwhile_gain_.value);
    if (rate(challenger) > needed && measured_twice_.insert(challenger).second)
      rates_[challenger] = std::min(rate(challenger), measure_anew(challenger));
    return rate(challenger) > needed;
  }

  Point best_of(Point best, const std::vector<Point>& challengers) {
    rate(best);
    for (const Point& challenger : challengers)
      if ((!out_of_time() || rate(best) == Gbps{0}) && beats(challenger, best))
        best = challenger;
    return best;
  }

  // Takes the best of the cheap moves while there is one, then the first costly move that gains, and so on.
  Point climb(Point best, Moves cheap, Moves costly) {
    for (;;) {
      Point next = best_of(best, (this->*cheap)(best));
      for (const Point& move : next == best ? (this->*costly)(best) : std::vector<Point>{})
        if (next == best)
          next = best_of(best, {move});
      if (next == best)
        return best;
      best = next;
    }
  }

  [[nodiscard]] std::vector<Point> other_launches(const Point& point) const {
    std::vector<Point> moves;
    for (const double factor : {2.0, 0.5, 8.0, 0.125})
      moves.push_back(space_.launch(point.variant, point.groups.real() * factor, point.group_size));
    for (const GroupSize size : space_.sizes())
      moves.push_back(space_.launch(point.variant, point.groups.real() * (point.group_size / size), size));
    for (const GroupSize size : space_.neighbours(point.group_size))
      moves.push_back(space_.launch(point.variant, point.groups.real(), size));
    return moves;
  }

  // With as many groups, and with as many rounds for each work-item.
  [[nodiscard]] std::vector<Point> other_variants(const Point& point) const {
    std::vector<Point> moves;
    for (const Variant& variant : space_.neighbours(point.variant)) {
      const Point same_groups{variant, point.array, point.groups, point.group_size};
      for (const double factor : {elements_per_round(point) / elements_per_round(same_groups), 1.0})
        moves.push_back(space_.launch(variant, point.groups.real() * factor, point.group_size));
    }
    return moves;
  }

  [[nodiscard]] std::vector<Point> other_sizes(const Point& point) const {
    std::vector<Point> moves;
    for (const GroupSize size : space_.neighbours(point.group_size))
      moves.push_back({point.variant, point.array, point.groups, size});
    return moves;
  }

  // A deeper variant may need a smaller group to fit in the registers.
  [[nodiscard]] std::vector<Point> other_variants_as_lean(const Point& point) const {
    std::vector<Point> moves;
    for (const Variant& variant : space_.neighbours(point.variant)) {
      moves.push_back({variant, point.array, point.groups, point.group_size});
      if (variant.unroll != point.variant.unroll)
        std::ranges::copy(other_sizes(moves.back()), std::back_inserter(moves));
    }
    return moves;
  }

  // A few groups for each unit and groups that cover the array are different hills, so both are tried.
  void climb_to_fastest() {
    const Variant variant = space_.first_variant();
    std::vector<Point> starts;
    for (const double groups : {units() * 8, as_many_as_cover, units() * 256, units()})
      for (const GroupSize size : space_.sizes())
        if (groups * size.real() < 1e6 || sampler_.info().kind != DeviceKind::cpu ||
            size == space_.sizes().back())
          starts.push_back(space_.launch(variant, groups, size));
    climb(best_of(starts.front(), starts), &Search::other_launches, &Search::other_variants);
  }

  std::optional<Measurement> confirm_fastest(const std::string& note) {
    std::vector<std::pair<Gbps, Point>> ranking;
    for (const auto& [point, bandwidth] : rates_)
      if (bandwidth > Gbps{0})
        ranking.emplace_back(bandwidth, point);
    std::ranges::sort(ranking, std::greater{});
    ranking.resize(std::min(ranking.size(), finalists));
    for (auto& [bandwidth, point] : ranking)
      bandwidth = rates_[point] = measure_anew(point, Effort::thorough);
    std::ranges::sort(ranking, std::greater{});
    // The figure that won the final is the best of several, and so too high to report.
    for (const auto& finalist : ranking) {
      Measurement result = sampler_.measure(kernel_, finalist.second, Effort::thorough);
      if (result.timing) {
        result.flags.set(Flag::fastest);
        result.note = note;
      }
      keep(result);
      if (result.timing)
        return result;
    }
    return std::nullopt;
  }

  // The fewest groups of this variant and size that reach the target, if any count up to `most` does. Counts
  // rise from below before they are bisected, and at first by little: on the H100 a deep variant can be over
  // the target from 26 groups and under it again from 40.
  std::optional<Point> fewest_groups(const Point& most, Gbps target) {
    double too_few = 0;
    double stride = first_stride;
    for (double groups = 1;;) {
      const Point point =
          groups < most.groups.real() ? space_.launch(most.variant, groups, most.group_size) : most;
      if (rate(point) >= target)
        return bisect(too_few, point, target);
      if (point == most)
        return std::nullopt;
      too_few = point.groups.real();
      const double growth = shortfall(point, target);
      groups = std::max(groups, too_few) * std::max(growth, stride);
      if (growth < stride)
        stride = std::min(2.0, stride * stride);
    }
  }

  // Bandwidth grows no faster than the count, so the count has to grow by this factor at least.
  double shortfall(const Point& point, Gbps target) {
    return rate(point) > Gbps{0} ? target / rate(point) : 1;
  }

  Point bisect(double too_few, Point enough, Gbps target) {
    for (auto leaner = space_.leaner(enough); leaner && leaner->groups.real() > too_few;
         leaner = space_.leaner(enough)) {
      Point middle = space_.launch(enough.variant, (too_few + enough.groups.real()) / 2, enough.group_size);
      if (middle.groups.real() <= too_few || middle.groups >= enough.groups)
        middle = *leaner;
      if (rate(middle) >= target)
        enough = middle;
      else
        too_few = middle.groups.real();
    }
    return enough;
  }

  // Large shallow groups and small deep ones are different hills.
  Point best_lean_start(Point from, Workgroups groups) {
    from.groups = groups;
    std::vector<Point> starts{{space_.first_variant(), from.array, groups, space_.sizes().back()}};
    for (const GroupSize size : space_.sizes())
      starts.push_back({space_.deepest_variant(), from.array, groups, size});
    return best_of(from, starts);
  }

  // Near saturation all variants look alike, and the one that needs fewest groups can be among the slowest
  // beyond it. So variants are compared from far below upwards, until none does with fewer than the best
  // count so far.
  Point find_leanest(const Point& fastest, Gbps target) {
    Point leanest = fewest_groups(fastest, target).value_or(fastest);
    Point strongest = fastest;
    double groups = units() / 8;
    for (auto leaner = space_.leaner(leanest); leaner && !out_of_time(); leaner = space_.leaner(leanest)) {
      const Workgroups count = space_.launch(fastest.variant, groups, fastest.group_size).groups;
      strongest = best_lean_start(strongest, std::min(count, leaner->groups));
      // Far below the target all deep variants run at a compute unit's limit, and building them only costs
      // time.
      if (count >= leaner->groups || shortfall(strongest, target) < comparison_stride)
        strongest = climb(strongest, &Search::other_sizes, &Search::other_variants_as_lean);
      Point most = strongest;
      if (rate(strongest) < target)
        most.groups = leaner->groups;
      if (const auto found = fewest_groups(most, target))
        leanest = *found;
      else if (strongest.groups == leaner->groups)
        break;
      groups = std::max(groups, strongest.groups.real()) *
               std::max(shortfall(strongest, target), comparison_stride);
    }
    return leanest;
  }

  // A launch that only just reached the target may miss it when measured again; then it gets more groups.
  Measurement confirm_leanest(const Point& candidate, const Measurement& fastest, Gbps target,
                              const std::string& note) {
    std::optional<Point> point = candidate;
    for (int attempt = 0; attempt < 8 && point && point->groups <= fastest.point.groups; ++attempt) {
      Measurement result = sampler_.measure(kernel_, *point, Effort::thorough);
      if (result.bandwidth() >= target) {
        result.flags.set(Flag::leanest);
        result.note = note;
      }
      keep(result);
      if (result.flags.has(Flag::leanest))
        return result;
      point = space_.fuller(*point);
    }
    Measurement result = fastest;
    result.flags.set(Flag::fastest, false);
    result.flags.set(Flag::leanest);
    result.note = "no leaner launch reached the threshold twice; this repeats the fastest row";
    keep(result);
    return result;
  }

  Sampler& sampler_;
  const Kernel& kernel_;
  const SearchSpace& space_;
  const TuneGoal& goal_;
  const Journal& journal_;
  Seconds deadline_{};
  Share worthwhile_gain_ = worthwhile_peak_gain;
  std::map<Point, Gbps> rates_;
  std::set<Point> measured_twice_;
};

}  // namespace

std::vector<Measurement> tune(Sampler& sampler, const Request& request, const TuneGoal& goal,
                              const Journal& journal) {
  std::set<std::tuple<ElementType, Bytes, std::string>> searches;
  for (const Variant& variant : variants_of(request, sampler.info()))
    for (const Bytes array : request.sizes)
      searches.emplace(variant.type, array, variant.kernel);

  std::vector<Measurement> winners;
  auto left = static_cast<double>(searches.size());
  for (const auto& [type, array, kernel_name] : searches) {
    const Kernel& kernel = request.kernel_of({.kernel = kernel_name});
    const SearchSpace space{request, kernel, type, array, sampler.info()};
    const Seconds time = (goal.budget - goal.elapsed()) / left--;
    std::ranges::move(Search{sampler, kernel, space, goal, journal}.run(time), std::back_inserter(winners));
  }
  return winners;
}

}  // namespace clsweep
