#include "analysis/findings/headline.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace clsweep {
namespace {

// A search measures again what comes close to its threshold. So a sample with fewer groups than its winner
// was only lucky, unless it is this far above the level: then the search had a higher one.
constexpr double beyond_a_samples_luck = 1.03;

PointFilter rivals_of_the_peak(const SeriesList& rivals, const Pick& fastest, Gbps level) {
  std::map<std::optional<Bytes>, std::optional<Workgroups>> won_with;
  for (const Series* one : rivals)
    for (const Measured& point : one->points)
      if (point.flags.has(Flag::leanest))
        won_with[one->work.array] = point.launch.groups;
  return [won_with, level, cached = fastest.point.flags.has(Flag::cached)](const Series& one,
                                                                           const Measured& point) {
    const auto winner = won_with.find(one.work.array);
    const bool was_lucky = one.kind == SeriesKind::search && !is_winner(point.flags) &&
                           winner != won_with.end() && point.launch.groups < winner->second &&
                           point.bandwidth < level * beyond_a_samples_luck;
    return !was_lucky && point.flags.has(Flag::cached) == cached;
  };
}

// A curve answers for itself, and a search with all that it tried.
std::uint64_t count_tried_below(const SeriesList& rivals, const Pick& pick, LaunchCount count) {
  std::uint64_t largest = 0;
  for (const Series* one : rivals)
    if (one == pick.series || (one->kind == SeriesKind::search && pick.series->kind == SeriesKind::search))
      for (const Measured& point : one->points)
        if (point.is_proven() && count_of(point, count) < count_of(pick.point, count))
          largest = std::max(largest, count_of(point, count));
  return largest;
}

std::optional<Fewest> fewest_by(LaunchCount count, const SeriesList& rivals, const Pick& fastest) {
  const Threshold enough{fastest.point.bandwidth * fastest.series->found.threshold.value, noise_at(fastest)};
  const PointFilter counts = rivals_of_the_peak(rivals, fastest, enough.level);
  const auto first_where = [&](const auto& is_enough) {
    const auto admits = [&](const Series& one, const Measured& point) {
      return counts(one, point) && is_enough(point, noise_at({&one, point}));
    };
    return leanest_of(rivals, admits, count);
  };
  const auto pick =
      first_where([&](const Measured& point, const Noise&) { return reaches(point, enough.level); });
  if (!pick)
    return std::nullopt;
  const Pick from = first_where(std::bind_front(&Threshold::may_be_reached, enough)).value();
  const auto to = first_where(std::bind_front(&Threshold::is_surely_reached, enough));
  if (!pick->point.launch.groups)
    count = LaunchCount::work_items;
  Fewest fewest{count, *pick, count_tried_below(rivals, from, count)};
  if (!enough.noise_of_peak.is_slight() || !to || count_of(to->point, count) != count_of(from.point, count))
    fewest.doubt = {from.point, to ? std::optional{to->point} : std::nullopt};
  return fewest;
}

std::optional<Lean> lean_of(const SeriesList& rivals, const Pick& fastest) {
  const auto groups = fewest_by(LaunchCount::workgroups, rivals, fastest);
  if (!groups)
    return std::nullopt;
  return Lean{*groups, fewest_by(LaunchCount::work_items, rivals, fastest).value()};
}

bool is_plain_curve(const Series& one) {
  const WorkKey& work = one.work;
  return one.kind == SeriesKind::sweep && one.found.has_shape && depth_of(work) && work.width == Width{1} &&
         work.unroll <= Unroll{1} && work.hints.empty();
}

Headline headline_of(const WorkKey& job, const SeriesList& rivals) {
  const Pick fastest = fastest_of(rivals).value();
  Headline headline{job, rivals, fastest, lean_of(rivals, fastest).value()};
  if (const SeriesList plain = those_of(rivals, is_plain_curve); plain.size() < rivals.size()) {
    headline.plain_peak = fastest_of(plain, rivals_of_the_peak(plain, fastest, Gbps{}));
    headline.plain = lean_of(plain, fastest);
  }
  return headline;
}

}  // namespace

std::optional<std::uint64_t> Fewest::at_most() const {
  if (!doubt)
    return measured();
  return doubt->to ? std::optional{count_of(*doubt->to, count)} : std::nullopt;
}

bool Fewest::is_upper_bound() const {
  return !doubt && short_at == 0 && !pick.series->varies_only_shape() && could_be_smaller(pick.point);
}

std::optional<Depth> depth_of(const WorkKey& work) {
  const auto type = from_name<ElementType>(work.type);
  if (!type || !work.width || work.own.form)
    return std::nullopt;
  return Depth{work.unroll.value_or(Unroll{1}), size_of(*type) * work.width->value};
}

bool Headline::depth_pays() const {
  const auto depth = depth_of(best.groups.pick.series->work);
  return plain_peak && depth && depth->in_flight() > depth_of(plain_peak->series->work).value().in_flight() &&
         best.groups.at_most() && (!plain || best.groups.at_most() < plain->groups.at_least());
}

std::optional<Measured> Headline::plain_knee() const {
  if (!plain || !plain->groups.pick.series->found.has_knee())
    return std::nullopt;
  const auto& knee = plain->groups.pick.series->found.knee.fewest_groups;
  return knee && count_of(*knee, LaunchCount::workgroups) * 2 <= plain->groups.at_least() ? knee
                                                                                          : std::nullopt;
}

bool Headline::may_go_higher() const {
  const Series& top = *fastest.series;
  const auto levels_off = [&](const Series* one) {
    return one->found.has_shape && one->found.verdict != Verdict::still_rising &&
           (top.found.is_only_a_rise() || without_array(one->work) == without_array(top.work));
  };
  return top.completion == Completion::unfinished ||
         (top.kind == SeriesKind::sweep &&
          (top.found.verdict == Verdict::still_rising || std::ranges::none_of(rivals, levels_off)));
}

std::optional<Measured> Headline::slowest_shape() const {
  const Series& series = *fastest.series;
  if (!series.varies_only_shape() || series.points.size() == 1)
    return std::nullopt;
  const Measured& slowest = *std::ranges::min_element(series.points, {}, [](const Measured& point) {
    return std::pair{!point.is_proven(), point.bandwidth};
  });
  return slowest.launch == fastest.point.launch ? std::nullopt : std::optional{slowest};
}

std::vector<Pick> Headline::picks() const {
  std::vector<Pick> all{fastest, best.groups.pick, best.work_items.pick};
  if (plain)
    all.insert(all.end(), {plain->groups.pick, plain->work_items.pick});
  else if (plain_peak)
    all.push_back(*plain_peak);
  return all;
}

std::vector<Headline> headlines_of(SeriesSpan series) {
  return vector_of(by_work(list_of(series), job_of),
                   [](const auto& job) { return headline_of(job.first, job.second); });
}

void add_conditions(std::vector<Headline>& headlines, const RowList& rows) {
  const std::set<WorkKey> captured = captured_kernels(rows);
  const auto of_job =
      grouped_by(those_of(rows, [&](const Row& row) { return captured.contains(kernel_of(row.work())); }),
                 [](const Row* row) { return job_of(row->work()); });
  for (Headline& headline : headlines) {
    if (!of_job.contains(headline.job))
      continue;
    for (const Pick& pick : headline.picks()) {
      if (pick.point.flags.has(Flag::captured))
        continue;
      if (!headline.conditions)
        headline.conditions.emplace();
      for (const Row* row : of_job.at(headline.job))
        if (row->launch == pick.point.launch && row->work() == pick.series->work && !row->note().empty())
          headline.conditions->insert(row->note());
    }
  }
}

Noise noise_at(const Pick& pick) {
  return pick.series->kind == SeriesKind::sweep || pick.point.flags.has(Flag::noisy)
             ? pick.series->found.noise
             : Noise{};
}

}  // namespace clsweep
