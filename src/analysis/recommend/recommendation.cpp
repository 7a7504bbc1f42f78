#include "analysis/recommend/recommendation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "point/axes.hpp"
#include "point/point.hpp"

namespace clsweep {
namespace {

// A rule that grows with the device is worth this much, which is less than reruns differ by.
constexpr double worth_of_preferred_rule = 0.002;

// One variant for all devices is simpler to ship, and worth this much.
constexpr double worth_of_one_variant = 0.02;

enum class Variants { one_for_all, each_its_own };

using Pool = SeriesList;  // Of one device.

std::vector<GroupRule> rules_giving(const Series& series, Workgroups groups, GroupSize size) {
  std::vector<GroupRule> rules{{RuleKind::fixed, groups}};
  if (series.conditions)  // Another rule would give other devices counts that were never proven.
    return rules;
  if (series.compute_units && groups.value % series.compute_units->value == 0)
    rules.push_back({RuleKind::per_compute_unit, groups / series.compute_units->value});
  const WorkKey& work = series.work;
  if (const auto type = from_name<ElementType>(work.type); type && work.array && work.width && work.unroll) {
    const std::uint64_t loads = divide_up(
        elements_taken(elements_in(*work.array, *type), work.stride, work.offset).value, work.width->value);
    if (groups.value == divide_up(divide_up(loads, work.unroll->value), size.value))
      rules.push_back({RuleKind::cover_array, std::nullopt});
  }
  return rules;
}

// What each configuration gives on one device.
std::map<Configuration, DeviceOutcome> offers_of(const Pool& pool, Variants variants, Workgroups most) {
  const auto peak = fastest_of(pool);
  std::map<Configuration, DeviceOutcome> offers;
  for (const Series* series : pool) {
    WorkKey variant = variants == Variants::each_its_own ? job_of(series->work) : without_array(series->work);
    variant.method.clear();
    for (const Measured& point : series->points) {
      if (!point.launch.groups || !point.launch.group_size || point.launch.groups > most ||
          (point.set_aside && !is_winner(point.flags)))
        continue;
      const DeviceOutcome outcome{{series, point}, peak.value()};
      for (const GroupRule& rule : rules_giving(*series, *point.launch.groups, *point.launch.group_size)) {
        DeviceOutcome& best =
            offers.try_emplace({rule, variant, *point.launch.group_size, point.launch.shape}, outcome)
                .first->second;
        if (outcome.share() > best.share())
          best = outcome;
      }
    }
  }
  return offers;
}

std::optional<Recommendation> best_common(const std::vector<Pool>& devices, Variants variants,
                                          Workgroups most) {
  std::map<Configuration, std::vector<DeviceOutcome>> outcomes;
  for (const Pool& pool : devices)
    for (const auto& [configuration, outcome] : offers_of(pool, variants, most))
      outcomes[configuration].push_back(outcome);
  std::erase_if(outcomes, [&](const auto& entry) { return entry.second.size() < devices.size(); });
  const auto worst_of = [](const auto& each) {
    return std::ranges::min(each, {}, &DeviceOutcome::share).share();
  };
  std::optional<Recommendation> best;
  for (const auto& [configuration, each] : outcomes) {
    const Share worst = worst_of(each);
    const bool same_kind = best && best->configuration.rule.kind == configuration.rule.kind;
    if (!best || worst.value > best->worst_share.value + (same_kind ? 0 : worth_of_preferred_rule))
      best = Recommendation{configuration, worst, each};
  }
  if (!best)
    return best;
  // For one device a search's winner stands, whatever comes close: it is what `tune --emit` wrote.
  if (const Pick peak = best->devices.front().peak;
      devices.size() == 1 && peak.point.flags.has(Flag::fastest) && peak.point.launch.groups &&
      peak.point.launch.groups <= most && peak.point.launch.group_size) {
    const auto& [work_items, groups, size, shape] = peak.point.launch;
    const GroupRule rule = std::ranges::min(rules_giving(*peak.series, *groups, *size));
    best = Recommendation{{rule, {}, *size, shape}, Share{1}, {{peak, peak}}};
  }
  for (const SweepAxis& axis : sweep_axes()) {
    const std::string word = axis.text(best->devices.front().chosen.series->work);
    const bool agree = std::ranges::all_of(best->devices, [&](const DeviceOutcome& device) {
      return axis.text(device.chosen.series->work) == word;
    });
    best->own_variants |= axis.parse != nullptr && !agree;
    axis.assign(best->configuration.variant, axis.word != nullptr && agree ? word : "");
  }
  double margin = 0;
  for (const DeviceOutcome& device : best->devices) {
    if (const Noise& noise = device.chosen.series->found.noise; !noise.is_slight()) {
      margin = std::max(margin, noise.luck_of_peak() + noise.margin());
      best->scatter = std::max(best->scatter, std::optional{Share{noise.scatter}});
    }
  }
  // Several rules may give the same launches.
  std::set<std::vector<std::pair<const Series*, Launch>>> as_good;
  const auto launch = [](const DeviceOutcome& one) {
    return std::pair{one.chosen.series, one.chosen.point.launch};
  };
  for (const auto& [configuration, each] : outcomes)
    if (best->scatter && worst_of(each) >= best->worst_share * std::exp(-margin))
      as_good.insert(vector_of(each, launch));
  best->ties = as_good.empty() ? 0 : as_good.size() - 1;
  return best;
}

// On the arrays that `wanted` admits. Figures from a cache count only on a device that has no others.
std::optional<Recommendation> best_on(std::vector<Pool> devices, Workgroups most,
                                      const std::function<bool(std::optional<Bytes>)>& wanted) {
  const auto is_cached = [](const Series* one) { return !one->is_from_memory(); };
  for (Pool& pool : devices) {
    std::erase_if(pool, [&](const Series* one) { return !wanted(one->work.array); });
    if (!std::ranges::all_of(pool, is_cached))
      std::erase_if(pool, is_cached);
  }
  auto one = best_common(devices, Variants::one_for_all, most);
  auto own = devices.size() > 1 ? best_common(devices, Variants::each_its_own, most) : std::nullopt;
  return own && (!one || own->worst_share.value > one->worst_share.value + worth_of_one_variant) ? own : one;
}

// Beyond the size of a whole sweep, the few launches of a scan over sizes are too little to choose from.
Bytes largest_well_measured(const Pool& pool) {
  constexpr std::size_t times_fewer = 4;
  std::map<Bytes, std::size_t> launches;
  std::size_t most = 0;
  for (const Series* one : pool) {
    const std::size_t count = launches[one->work.array.value_or(Bytes{})] += one->points.size();
    most = one->is_from_memory() ? std::max(most, count) : most;
  }
  std::erase_if(launches, [&](const auto& size) { return size.second * times_fewer < most; });
  return launches.rbegin()->first;
}

// With a limit on the groups, the user expects a loss.
void weigh(Recommendation& found, std::optional<Workgroups> most_groups) {
  constexpr Share least_worth_advising{0.5};
  constexpr Share near_enough{0.9};
  if (found.worst_share < least_worth_advising && !most_groups)
    found.endorsement = Endorsement::too_slow;
  else if (found.ties > 0)
    found.endorsement = Endorsement::within_noise;
  found.more_groups_may_help = std::ranges::any_of(found.devices, [&](const DeviceOutcome& device) {
    return device.chosen.series->kind == SeriesKind::search &&
           most_groups >= device.chosen.point.launch.groups.value() * 2 && device.share() < near_enough;
  });
}

}  // namespace

// Each size that all devices have measured, short of their largest, has a range of its own. The last range
// takes all that is longer, since devices' longest arrays differ.
Ranges ranges_of(const std::vector<Pool>& devices, std::optional<Workgroups> most_groups) {
  const Workgroups most = most_groups.value_or(Workgroups{std::numeric_limits<std::uint64_t>::max()});
  const WorkKey& job = devices.front().front()->work;
  const auto type = from_name<ElementType>(job.type);
  std::map<Bytes, std::size_t> devices_with;
  for (const Pool& pool : type ? devices : std::vector<Pool>{}) {
    std::set<Bytes> sizes;
    for (const Series* one : pool)
      if (one->work.array)
        sizes.insert(*one->work.array);
    const Bytes largest = largest_well_measured(pool);
    for (const Bytes size : sizes)
      devices_with[size] += size < largest ? 1U : 0U;
  }
  Ranges ranges;
  const auto array_of = [](const Recommendation& found) {
    return found.devices.front().chosen.series->work.array;
  };
  for (const auto& shared : devices_with)
    if (shared.second == devices.size())
      if (auto found =
              best_on(devices, most, [&](std::optional<Bytes> array) { return array == shared.first; }))
        ranges.push_back(*found);
  if (auto last = best_on(devices, most, [&](std::optional<Bytes> array) {
        return ranges.empty() || array > array_of(ranges.back());
      }))
    ranges.push_back(*last);
  // Two ranges meet at the geometric mean of their sizes.
  for (std::size_t i = 1; i < ranges.size(); ++i) {
    const double between = std::sqrt(array_of(ranges[i - 1])->real() * array_of(ranges[i])->real());
    const Elements length{static_cast<std::uint64_t>(std::ceil(between / size_of(*type).real()))};
    ranges[i].from = elements_taken(length, job.stride, job.offset);
    ranges[i - 1].below = ranges[i].from;
  }
  for (Recommendation& found : ranges)
    weigh(found, most_groups);
  return ranges;
}

std::vector<Series> trusted_series(std::span<const Row> rows) {
  const auto variant_of = [](const Row& row) { return std::pair{row.source(), without_array(row.work())}; };
  const auto arrays_of = [](const Row& row) {
    return std::tuple{row.source(), kernel_and_type(row.work()), row.work().array};
  };
  std::set<decltype(variant_of(Row{}))> wrong;
  std::set<decltype(arrays_of(Row{}))> with_memory;
  const std::set<WorkKey> captured = captured_kernels(list_of(rows));
  for (const Row& row : rows) {
    if (row.status == Status::wrong)
      wrong.insert(variant_of(row));
    if (row.bandwidth && !is_not_memory(row.flags) && !row.flags.has(Flag::unproven))
      with_memory.insert(arrays_of(row));
  }
  const RowList kept = those_of(list_of(rows), [&](const Row& row) {
    return !wrong.contains(variant_of(row)) &&
           !(is_not_memory(row.flags) && with_memory.contains(arrays_of(row)));
  });
  std::map<std::pair<DeviceKey, WorkKey>, std::map<Launch, std::string>> notes;
  for (const Row* row : kept)
    if (captured.contains(kernel_of(row->work())))
      if (std::string& note = notes[{row->source(), row->work()}][row->launch]; note.empty())
        note = row->note();
  std::vector<Series> series = proven_series(group_series(kept, default_threshold));
  for (Series& one : series)
    if (const auto found = notes.find({one.source, one.work}); found != notes.end())
      one.conditions = std::make_shared<std::map<Launch, std::string>>(found->second);
  return series;
}

Advice recommend(SeriesSpan series, const std::set<DeviceKey>& all_devices,
                 std::optional<Workgroups> most_groups) {
  Advice advice{.most_groups = most_groups};
  for (const auto& [job, its_series] : by_work(list_of(series), job_of)) {
    const auto pools = grouped_by(its_series, &Series::source);
    const auto present = vector_of(pools, [](const auto& pool) { return pool.first; });
    const auto devices = vector_of(pools, [](const auto& pool) { return pool.second; });
    // What one device alone has run is no advice for several.
    advice.jobs.push_back(
        {job, devices.size() > 1 || all_devices.size() == 1 ? ranges_of(devices, most_groups) : Ranges{},
         devices});
    for (Recommendation& found : advice.jobs.back().common)
      std::ranges::set_difference(all_devices, present, std::back_inserter(found.missing));
  }
  return advice;
}

}  // namespace clsweep
