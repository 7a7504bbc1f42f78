#include "search/search.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "analysis/curve/curve.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/variants.hpp"
#include "point/hints.hpp"

namespace clsweep {
namespace {

// Of one search's time. The rest is for measuring the winners again.
constexpr Share fastest_phase_ends{0.6};
constexpr Share leanest_phase_ends{0.92};
constexpr Share worthwhile_peak_gain{0.0005};
constexpr Seconds worthwhile_call_gain{0.1e-6};  // The cost of queueing a call wanders by as much.
constexpr Share worthwhile_lean_gain{0.005};     // Less would seldom save a group.
constexpr std::size_t finalists = 4;
constexpr Share clear_lead{0.02};  // More than the best of many samples gains on a quiet device.
constexpr int most_lean_attempts = 8;
// The least factors from one group count to the next: for one variant, and between comparisons of variants.
constexpr double first_stride = 1.05;
constexpr double comparison_stride = 1.25;
constexpr double as_many_as_cover = std::numeric_limits<double>::max();

std::string with_note(const std::string& note, const std::string& more) {
  return note.empty() || more.empty() ? note + more : note + "; " + more;
}

class Search {
 public:
  Search(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal, const Journal& journal)
      : sampler_(sampler), kernel_(space.kernel()), space_(space), goal_(goal), journal_(journal) {}

  std::vector<Measurement> run(Seconds time) {
    const Seconds start = goal_.elapsed();
    for (const Measurement& measurement : journal_.earlier)
      rates_[measurement.point] = measurement.bandwidth().value_or(Gbps{0});
    if (const auto captured = space_.captured())
      rate(*captured);
    // Each finish has its own best launch. The first starts from nothing, so it has two shares of the time.
    std::string faster_note;
    auto left = static_cast<double>(space_.finishes().size() + 1);
    for (const Finish finish : space_.finishes()) {
      const double shares = finish == space_.finishes().front() ? 2 : 1;
      deadline_ =
          goal_.elapsed() + (start + time * fastest_phase_ends.value - goal_.elapsed()) * shares / left;
      left -= shares;
      climb_to_fastest(finish);
      if (out_of_time())
        faster_note = budget_note("faster");
    }
    const auto fastest = hold_final();
    if (!fastest)
      return {};
    if (kernel_.form == LaunchForm::each)  // Its range decides its groups.
      return confirm_winners(*fastest, *fastest, faster_note, "");
    deadline_ = start + time * leanest_phase_ends.value;
    worthwhile_gain_ = worthwhile_lean_gain;
    const Point leanest = find_leanest(*fastest, rate(*fastest) * goal_.threshold.value);
    const std::string leaner_note = budget_note("leaner");
    try_fewer_work_items(leanest, rate(*fastest) * goal_.threshold.value);
    return confirm_winners(*fastest, leanest, faster_note, leaner_note);
  }

  // The fastest launch's figure alone.
  std::optional<Gbps> peak(Seconds time) {
    deadline_ = goal_.elapsed() + time;
    climb_to_fastest(Finish::none);
    const auto best = best_rated(1);
    return best.empty() ? std::nullopt
                        : sampler_.measure(kernel_, best.front(), Effort::thorough).bandwidth();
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

  void take(const Measurement& measurement) {
    keep(measurement);
    rates_[measurement.point] = measurement.bandwidth().value_or(Gbps{0});
  }

  // Zero for a launch that does not work.
  Gbps rate(const Point& point) {
    if (!space_.allows(point) || is_too_large(point))
      return {};
    if (!rates_.contains(point)) {
      const Measurement measurement = sampler_.measure(kernel_, point);
      if (measurement.status == Status::skipped && measurement.note != too_long_a_call &&
          space_.may_outgrow_registers(point) && !best_rated(1).empty()) {
        too_large_[point.variant] = point.group_size;
        return {};
      }
      take(measurement);
    }
    return rates_.at(point);
  }

  [[nodiscard]] bool is_too_large(const Point& point) const {
    const auto found = too_large_.find(point.variant);
    return found != too_large_.end() && point.group_size >= found->second;
  }

  Share gain_to_beat(const Point& holder) {
    if (!times_calls(sampler_.method()))
      return worthwhile_gain_;
    const Bytes moved = traffic(kernel_, holder, elements_in(holder.array, holder.variant.type));
    return std::max(worthwhile_gain_, Share{rate(holder) / (moved / worthwhile_call_gain)});
  }

  // Figures from different times differ by whatever else the machine did, so a win counts only when the two
  // have met. On a noisy machine a lucky sample would otherwise end the climb.
  bool beats(const Point& challenger, const Point& holder) {
    const auto leads = [&] { return rate(challenger) > rate(holder) * (1 + gain_to_beat(holder).value); };
    if (leads() && rate(holder) > Gbps{0} && have_met_.insert(challenger).second)
      for (const Measurement& result :
           sampler_.measure_together(kernel_, {challenger, holder}, Effort::usual))
        take(result);
    return leads();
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

  // A deep variant takes long to build, so a width or hint that clearly lost at this unroll is not tried
  // again.
  [[nodiscard]] bool has_lost_before(const Variant& from, const Variant& to) const {
    const auto change = [](const Variant& before, const Variant& after) {
      std::vector<std::string> added = hint_words(after.hints);
      for (const std::string& word : hint_words(before.hints))
        std::erase(added, word);
      return std::tuple{before.width, after.width, before.unroll, after.unroll, before.layout == after.layout,
                        added};
    };
    if (from.unroll != to.unroll || from.layout != to.layout || !kernel_.takes_variants)
      return false;
    for (const auto& [loser, low] : rates_)
      for (const auto& [winner, high] : rates_)
        if (low < high * (1 - clear_lead.value) && launch_of(loser) == launch_of(winner) &&
            change(winner.variant, loser.variant) == change(from, to))
          return true;
    return false;
  }

  // A deeper variant may need a smaller group to fit in the registers.
  [[nodiscard]] std::vector<Point> other_variants_as_lean(const Point& point) const {
    std::vector<Point> moves;
    for (const Variant& variant : space_.neighbours(point.variant)) {
      if (has_lost_before(point.variant, variant))
        continue;
      moves.push_back({variant, point.array, point.groups, point.group_size});
      if (variant.unroll != point.variant.unroll)
        std::ranges::copy(other_sizes(moves.back()), std::back_inserter(moves));
    }
    return moves;
  }

  // A few groups for each unit and groups that cover the array are different hills, so both are tried.
  void climb_to_fastest(Finish finish) {
    if (kernel_.form == LaunchForm::each) {
      if (const std::vector<Point> all = space_.all_shapes(); !all.empty())
        best_of(all.front(), all);
      return;
    }
    const Variant variant = space_.first_variant(finish);
    std::vector<Point> starts;
    // One row says why.
    if (why_finish_fails(variant, sampler_.info())) {
      rate(space_.launch(variant, 1, space_.sizes().front()));
      return;
    }
    // What an earlier finish has found out holds for this one too, but for the cost of its groups.
    for (Point best : space_.finishes().size() > 1 ? best_rated(1) : std::vector<Point>{}) {
      best.variant.finish = finish;
      for (const double groups : {best.groups.real(), units() * 4})
        starts.push_back(space_.launch(best.variant, groups, best.group_size));
    }
    if (starts.empty())
      for (const double groups : {units() * 8, as_many_as_cover, units() * 256, units()})
        for (const GroupSize size : space_.sizes())
          if (groups * size.real() < 1e6 || sampler_.info().kind != DeviceKind::cpu ||
              size == space_.sizes().back())
            starts.push_back(space_.launch(variant, groups, size));
    climb(best_of(starts.front(), starts), &Search::other_launches, &Search::other_variants);
  }

  // The best first.
  [[nodiscard]] std::vector<Point> best_rated(std::size_t most) const {
    std::vector<Point> ranking;
    for (const auto& [point, bandwidth] : rates_)
      if (bandwidth > Gbps{0})
        ranking.push_back(point);
    std::ranges::stable_sort(ranking, std::greater{}, [&](const Point& point) { return rates_.at(point); });
    ranking.resize(std::min(ranking.size(), most));
    return ranking;
  }

  std::optional<Point> hold_final() {
    // The best of each finish is there too, so that their figures can be set side by side.
    std::vector<Point> rivals;
    std::set<Finish> present;
    for (const Point& point : best_rated(rates_.size()))
      if (present.insert(point.variant.finish).second || rivals.size() < finalists)
        rivals.push_back(point);
    const std::vector<Measurement> results = sampler_.measure_together(kernel_, rivals, Effort::thorough);
    for (const Measurement& result : results)
      take(result);
    const auto best = std::ranges::max_element(results, {}, &Measurement::bandwidth);
    if (best == results.end())
      return std::nullopt;
    return best->timing ? best->point : hold_final();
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
    std::vector<Point> starts{
        {space_.first_variant(from.variant.finish), from.array, groups, space_.sizes().back()}};
    for (const GroupSize size : space_.sizes())
      starts.push_back({space_.deepest_variant(from.variant.finish), from.array, groups, size});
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

  // More groups, but smaller and deeper, can need fewer work-items than the fewest groups do.
  void try_fewer_work_items(const Point& leanest, Gbps target) {
    WorkItems fewest = leanest.groups * leanest.group_size;
    for (const Variant& variant : {space_.deepest_variant(leanest.variant.finish), leanest.variant})
      for (const GroupSize size : space_.sizes()) {
        const Point as_many = space_.launch(variant, fewest.real() / size.real(), size);
        const auto leaner = space_.leaner(as_many);
        if (leaner && leaner->groups >= leanest.groups && !out_of_time() && rate(*leaner) >= target)
          fewest = std::min(fewest, bisect(leanest.groups.real() - 1, *leaner, target).groups * size);
      }
  }

  // The figures that won are each the best of several, and so too high to report. So the two are measured
  // afresh, together, and with any launch that has since seemed faster. Whichever is fastest now is the
  // fastest. A lean launch that falls short of it gets more groups.
  std::vector<Measurement> confirm_winners(Point fastest, const Point& lean, const std::string& faster_note,
                                           const std::string& leaner_note) {
    std::optional<Point> candidate = lean;
    for (int attempt = 1;; ++attempt) {
      std::set<Point> rivals{fastest, candidate.value_or(fastest), space_.captured().value_or(fastest)};
      for (const Point& best : best_rated(1))
        if (rate(best) > rate(fastest) * (1 + clear_lead.value))
          rivals.insert(best);
      std::erase_if(rivals, [&](const Point& point) {
        return !space_.allows(point) || (rates_.contains(point) && rate(point) == Gbps{0});
      });
      if (rivals.empty())
        return {};
      std::vector<Measurement> results =
          sampler_.measure_together(kernel_, {rivals.begin(), rivals.end()}, Effort::thorough);
      std::ranges::sort(results, std::greater{}, &Measurement::bandwidth);
      std::vector<Measurement> winners(2, results.front());
      for (const Measurement& result : results)
        if (result.timing && result.point.groups < winners[1].point.groups &&
            result.timing->bandwidth >= winners[0].timing->bandwidth * goal_.threshold.value)
          winners[1] = result;
      fastest = winners[0].point;
      const bool lean_holds = candidate && winners[1].point.groups <= candidate->groups;
      candidate =
          candidate && !lean_holds && attempt < most_lean_attempts ? space_.fuller(*candidate) : std::nullopt;
      const bool settled = winners[0].timing && !candidate;
      for (const Measurement& result : results)
        if (!settled || std::ranges::count(winners, result.point, &Measurement::point) == 0)
          take(result);
      if (!settled)
        continue;
      winners[0].flags.set(Flag::fastest);
      winners[0].note = with_note(winners[0].note, faster_note);
      winners[1].flags.set(Flag::leanest);
      winners[1].note =
          with_note(winners[1].note,
                    lean_holds || winners[1].point != fastest
                        ? leaner_note
                        : "no leaner launch reached the threshold twice; this repeats the fastest row");
      std::ranges::for_each(winners, [&](const Measurement& winner) { keep(winner); });
      return winners;
    }
  }

  Sampler& sampler_;
  const Kernel& kernel_;
  const SearchSpace& space_;
  const TuneGoal& goal_;
  const Journal& journal_;
  Seconds deadline_{};
  Share worthwhile_gain_ = worthwhile_peak_gain;
  std::map<Point, Gbps> rates_;
  std::set<Point> have_met_;
  // Drivers understate how large a kernel's groups may be, so only a refusal tells. It gets no row.
  std::map<Variant, GroupSize> too_large_;
};

}  // namespace

std::vector<Measurement> search_winners(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal,
                                        const Journal& journal, Seconds time) {
  return Search{sampler, space, goal, journal}.run(time);
}

std::optional<Gbps> search_peak(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal,
                                Seconds time) {
  const Journal unrecorded{.record = [](const Measurement&, Share) {}};
  return Search{sampler, space, goal, unrecorded}.peak(time);
}

}  // namespace clsweep
