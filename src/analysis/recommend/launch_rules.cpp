#include <algorithm>

#include "analysis/recommend/recommendation.hpp"
#include "point/axes.hpp"
#include "point/hints.hpp"

namespace clsweep {
namespace {

// What every device can build.
WorkKey portable(WorkKey work) {
  Words hints = hint_words(work.hints);
  std::erase_if(hints, [](const std::string& word) { return find_hint(word) != nullptr; });
  if (work.finish == name(Finish::last_group) || work.finish == name(Finish::atomic))
    work.finish = name(Finish::launch);
  work.hints = join(hints, " ");
  return work;
}

// The fall-back takes the variant of the fastest device.
LaunchRule rule_for(const std::optional<std::string>& model, const Recommendation& found) {
  const auto speed = [](const DeviceOutcome& one) { return one.chosen.point.bandwidth; };
  const auto [series, point] = std::ranges::max(found.devices, {}, speed).chosen;
  const WorkKey work = model ? series->work : portable(series->work);
  const bool as_given = work.own.form || !work.width;
  GroupRule groups = found.configuration.rule;
  // A whole reduction gets no more groups than 'tune --emit' leaves room for.
  if (as_given || (model && (groups.kind == RuleKind::per_compute_unit || is_finished(work))))
    groups = {RuleKind::fixed, series->varies_only_shape() ? std::nullopt : point.launch.groups};
  return {model,
          found.below,
          work,
          groups,
          as_given,
          point.launch.shape.value_or(line_of(found.configuration.group_size)),
          model ? found.worst_share : Share{}};
}

}  // namespace

std::vector<LaunchRule> launch_rules(const JobAdvice& job, std::optional<Workgroups> most_groups) {
  const auto models =
      grouped_by(job.devices, [](const SeriesList& device) { return device.front()->source.device; });
  std::vector<LaunchRule> rules;
  Ranges fall_back = job.common;
  for (const auto& [model, devices] : models) {
    // Two searches seldom try the same launches, and then one device speaks for its model.
    Ranges ranges = ranges_of(devices, most_groups);
    if (ranges.empty() || std::ranges::count(devices.front(), SeriesKind::search, &Series::kind) > 0)
      ranges = ranges_of({devices.front()}, most_groups);
    for (const Recommendation& found : ranges)
      rules.push_back(rule_for(model, found));
    if (fall_back.empty())
      fall_back = ranges;
  }
  for (const Recommendation& found : fall_back)
    rules.push_back(rule_for(std::nullopt, found));
  return rules;
}

}  // namespace clsweep
