#include "search/climber.hpp"

#include <algorithm>
#include <iterator>

#include "kernel/spec/geometry.hpp"
#include "search/confirm.hpp"

namespace clsweep {

void Climber::begin_phase(Seconds deadline, Share worthwhile_gain) {
  deadline_ = deadline;
  worthwhile_gain_ = std::max(worthwhile_gain, goal_.negligible_gain);
}

void Climber::record(const Measurement& measurement) {
  journal_.record(measurement, Share{goal_.elapsed() / goal_.budget});
  result_.add(measurement, is_captured(space_.kernel(), measurement.point));
}

Gbps Climber::rate(const Point& point) {
  if (!space_.allows(point) || is_too_large(point))
    return {};
  if (!tried().contains(point)) {
    const Measurement measurement = sampler_.measure(space_.kernel(), point);
    // Drivers understate how large a kernel's groups may be, so the search tries. Where it has itself made a
    // variant too deep for its group, the refusal stands for all larger groups too, and gets no row.
    if (measurement.skip_cause == SkipCause::refused && space_.may_outgrow_registers() &&
        !best_rated(1).empty()) {
      too_large_[point.variant] = point.group_size;
      return {};
    }
    record(measurement);
  }
  return rate_of(tried().at(point));
}

bool Climber::is_too_large(const Point& point) const {
  const auto found = too_large_.find(point.variant);
  return found != too_large_.end() && point.group_size >= found->second;
}

std::vector<Point> Climber::best_rated(std::size_t most) const {
  std::vector<Point> ranking;
  for (const auto& [point, launch] : tried())
    if (launch.latest.score())
      ranking.push_back(point);
  std::ranges::stable_sort(ranking, std::greater{},
                           [&](const Point& point) { return rate_of(tried().at(point)); });
  ranking.resize(std::min(ranking.size(), most));
  return ranking;
}

Share Climber::gain_to_beat(const Point& holder) {
  constexpr Seconds worthwhile_call_gain{0.1e-6};  // The cost of queueing a call wanders by as much.
  if (!times_calls(sampler_.method()))
    return worthwhile_gain_;
  const Bytes moved = traffic(space_.kernel(), holder, elements_in(holder.array, holder.variant.type));
  return std::max(worthwhile_gain_, Share{rate(holder) / (moved / worthwhile_call_gain)});
}

// Only on a GPU with memory of its own do figures from different times compare so well.
bool Climber::leads_beyond_luck(const Point& challenger, const Point& holder) const {
  const auto& ours = tried().at(challenger).latest.timing.value().interval;
  const auto& theirs = tried().at(holder).latest.timing.value().interval;
  return device().kind != DeviceKind::cpu && !device().shares_host_memory && ours && theirs &&
         ours->low > theirs->high * (1 + beyond_luck.value);
}

// A launch that looks faster has to win again, or on a noisy machine a lucky sample would end the climb.
bool Climber::beats(const Point& challenger, const Point& holder) {
  const Share margin = gain_to_beat(holder);
  if (rate(challenger) <= rate(holder) * (1 + margin.value))
    return false;
  if (rate(holder) == Gbps{0} || goal_.is_brief() || leads_beyond_luck(challenger, holder) ||
      !have_challenged_.insert(challenger).second)
    return true;
  const Challenge met = challenge(sampler_, space_.kernel(), challenger, holder, margin, Effort::usual);
  record(met.challenger);
  record(met.holder);
  return met.lead != Lead::none;
}

Point Climber::best_of(Point best, const std::vector<Point>& challengers) {
  rate(best);
  for (const Point& challenger : challengers)
    if ((!out_of_time() || rate(best) == Gbps{0}) && beats(challenger, best))
      best = challenger;
  return best;
}

// When the compiler has no more of those, it builds what the search for the fewest groups will want.
void Climber::build_ahead(std::vector<Point> points) {
  const Variant first = space_.first_variant(space_.finishes().front());
  std::ranges::copy(space_.deeper_launches(first), std::back_inserter(points));
  if (journal_.allows_building_ahead())
    sampler_.build_ahead({&space_.kernel(), 1}, points);
}

Point Climber::climb(Point best, const Moves& cheap, const Moves& costly) {
  for (;;) {
    build_ahead(costly(best));
    Point next = best_of(best, cheap(best));
    for (const Point& move : next == best ? costly(best) : std::vector<Point>{})
      if (next == best)
        next = best_of(best, {move});
    if (next == best)
      return best;
    best = next;
  }
}

}  // namespace clsweep
