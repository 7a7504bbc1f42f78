#include "curves/recommendation.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "base/errors.hpp"
#include "point/point.hpp"

namespace clsweep {
namespace {

// A rule that grows with the device is worth this much, which is less than reruns differ by.
constexpr double worth_of_preferred_rule = 0.002;

enum class Layouts { one_for_all, each_its_own };

std::vector<GroupRule> rules_giving(const Series& series, Workgroups groups, GroupSize size) {
  std::vector<GroupRule> rules{{RuleKind::fixed, groups}};
  if (series.compute_units && groups.value % series.compute_units->value == 0)
    rules.push_back({RuleKind::per_compute_unit, groups / series.compute_units->value});
  const WorkKey& work = series.work;
  if (const auto type = from_name<ElementType>(work.type); type && work.array && work.width && work.unroll) {
    const std::uint64_t loads = divide_up(elements_in(*work.array, *type).value, work.width->value);
    if (groups.value == divide_up(divide_up(loads, work.unroll->value), size.value))
      rules.push_back({RuleKind::cover_array, std::nullopt});
  }
  return rules;
}

// What each configuration gives on one device.
std::map<Configuration, DeviceOutcome> offers_of(SeriesSpan family, Layouts layouts) {
  std::optional<Pick> peak;
  for (const Series& series : family)
    if (!peak || series.found.peak.bandwidth > peak->point.bandwidth)
      peak = Pick{&series, series.found.peak};

  std::map<Configuration, DeviceOutcome> offers;
  for (const Series& series : family) {
    WorkKey variant = series.work;
    variant.method.clear();
    variant.array.reset();
    if (layouts == Layouts::each_its_own)
      variant.layout.clear();
    for (const Measured& point : series.points) {
      if (!point.launch.groups || !point.launch.group_size || point.set_aside)
        continue;
      const DeviceOutcome outcome{{&series, point}, peak.value()};
      for (const GroupRule& rule : rules_giving(series, *point.launch.groups, *point.launch.group_size)) {
        DeviceOutcome& best =
            offers.try_emplace({rule, variant, *point.launch.group_size}, outcome).first->second;
        if (outcome.share() > best.share())
          best = outcome;
      }
    }
  }
  return offers;
}

std::optional<Recommendation> best_common(const std::vector<SeriesSpan>& devices, Layouts layouts) {
  std::map<Configuration, std::vector<DeviceOutcome>> outcomes;
  for (const auto family : devices)
    for (const auto& [configuration, outcome] : offers_of(family, layouts))
      outcomes[configuration].push_back(outcome);
  std::optional<Recommendation> best;
  for (auto& [configuration, each] : outcomes) {
    if (each.size() < devices.size())
      continue;
    const Share worst = std::ranges::min(each, {}, &DeviceOutcome::share).share();
    const bool same_kind = best && best->configuration.rule.kind == configuration.rule.kind;
    if (!best || worst.value > best->worst_share.value + (same_kind ? 0 : worth_of_preferred_rule))
      best = Recommendation{configuration, worst, each};
  }
  if (!best)
    return best;
  best->own_layouts = layouts == Layouts::each_its_own;
  double margin = 0;
  for (const DeviceOutcome& device : best->devices) {
    if (const Noise& noise = device.chosen.series->found.noise; !noise.is_slight()) {
      margin = std::max(margin, noise.luck_of_peak() + noise.margin());
      best->scatter = std::max(best->scatter, std::optional{Share{noise.scatter}});
    }
  }
  // Several rules may give the same launches.
  std::set<std::vector<std::pair<const Series*, Launch>>> as_good;
  for (const auto& [configuration, each] : outcomes) {
    if (!best->scatter || each.size() < devices.size() ||
        std::ranges::min(each, {}, &DeviceOutcome::share).share() < best->worst_share * std::exp(-margin))
      continue;
    std::vector<std::pair<const Series*, Launch>> launches;
    for (const DeviceOutcome& device : each)
      launches.emplace_back(device.chosen.series, device.chosen.point.launch);
    best->ties = as_good.insert(launches).second ? as_good.size() - 1 : best->ties;
  }
  return best;
}

}  // namespace

std::vector<Series> trusted_series(std::span<const Row> rows) {
  const auto variant_of = [](const Row& row) { return std::pair{row.source(), without_array(row.work())}; };
  const auto job_of = [](const Row& row) {
    return std::tuple{row.source(), row.work().kernel, row.work().type};
  };
  std::set<decltype(variant_of(Row{}))> wrong;
  std::set<decltype(job_of(Row{}))> from_memory;
  for (const Row& row : rows) {
    if (row.status == Status::wrong)
      wrong.insert(variant_of(row));
    if (row.bandwidth && !is_not_memory(row.flags))
      from_memory.insert(job_of(row));
  }
  RowList kept = list_of(rows);
  std::erase_if(kept, [&](const Row* row) {
    return wrong.contains(variant_of(*row)) ||
           (is_not_memory(row->flags) && from_memory.contains(job_of(*row)));
  });
  return group_series(kept, default_threshold);
}

Advice recommend(SeriesSpan series, const std::set<DeviceKey>& all_devices) {
  if (std::ranges::all_of(series, [](const Series& one) {
        return best_by_groups(one.points).empty() || group_sizes_of(one.points).empty();
      }))
    throw InputError(
        "recommend needs ok rows with workgroups and workgroup_size; give files from 'clsweep sweep'");
  std::map<WorkKey, std::vector<SeriesSpan>> jobs;
  for (const auto family : families_of(series))
    jobs[{.kernel = family.front().work.kernel, .type = family.front().work.type}].push_back(family);

  Advice advice;
  for (const auto& [job, families] : jobs) {
    std::optional<Recommendation> best;
    // What one device alone has run is no advice for several.
    if (families.size() > 1 || all_devices.size() == 1) {
      best = best_common(families, Layouts::one_for_all);
      if (!best)
        best = best_common(families, Layouts::each_its_own);
    }
    if (!best) {
      advice.without_common_launch.push_back(job);
      continue;
    }
    std::vector<DeviceKey> present;
    for (const auto family : families)
      present.push_back(family.front().source);
    std::ranges::set_difference(all_devices, present, std::back_inserter(best->missing));
    advice.recommendations.push_back(std::move(*best));
  }
  if (advice.recommendations.empty())
    throw InputError(
        "the devices have no launch in common that gave right results; sweep each with the same --kernel, "
        "--type, --width, --unroll "
        "and --group-size");
  return advice;
}

}  // namespace clsweep
