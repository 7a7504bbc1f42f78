#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "point/axes.hpp"
#include "render/table.hpp"
#include "views/text/labels.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

std::string rule_text(const Recommendation& found) {
  const Configuration& configuration = found.configuration;
  const auto& [kind, count] = configuration.rule;
  if (const Pick& chosen = found.devices.front().chosen; chosen.series->varies_only_shape())
    return "groups of " + group_text(chosen.point.launch);
  if (!count)
    return fmt::format("as many groups of {} as cover the array once", configuration.group_size.value);
  return fmt::format("{} of {} {}", counted(count->value, "group"), configuration.group_size.value,
                     kind == RuleKind::fixed ? "on every device" : "per compute unit");
}

std::string variant_text(const WorkKey& work) {
  return label_of(work, [](const SweepAxis& axis) { return axis.parse != nullptr; });
}

std::string job_text(const WorkKey& job) {
  return fmt::format("{}{}{}", job.finish.empty() ? "" : "the whole ", work_text(kernel_and_type(job)),
                     job.method.empty() ? "" : fmt::format(" in {} calls", job.method));
}

std::string ranges_text(const JobAdvice& advice, const Labels& labels) {
  Table table;
  for (const Recommendation& found : advice.common)
    for (const DeviceOutcome& device : found.devices) {
      const auto& [series, point] = device.chosen;
      const std::string lengths =
          found.below ? "under " + with_commas(found.below->value) : "from " + with_commas(found.from.value);
      table.add({{"elements", lengths, Align::left},
                 {"device", labels.several_devices() ? labels.device(series->source) : "", Align::left},
                 {"groups", point.launch.groups},
                 {"size", group_text(point.launch)},
                 {"a call", device.chosen.call_time()},
                 {"GB/s", gbps_text(point.bandwidth) + (point.flags.has(Flag::cached) ? " cached" : "")},
                 {"loses", Share{1} - device.share()},
                 {"variant", variant_text(series->work), Align::left}});
    }
  return "\n" +
         wrapped(fmt::format("That is for the longest arrays. For {} by length:", job_text(advice.job))) +
         "\n" + table_text(table);
}

std::string headline(const Recommendation& found, const std::string& launch) {
  const std::string kept = percent_text(Share{std::floor(found.worst_share.value * 100) / 100});
  if (found.endorsement == Endorsement::too_slow)
    return fmt::format(
        "No launch that all devices have measured suits them all: even the best, {}, leaves one with {} of "
        "its peak. Sweep each with the same options, or write each one's own launch with --emit.",
        launch, percent_text(found.worst_share));
  if (found.endorsement == Endorsement::within_noise)
    return fmt::format(
        "No launch is clearly the best: the figures scatter by {}, which could make any of {} as good as the "
        "one that measured best, {}.",
        percent_text(*found.scatter), counted(found.ties, "other"), launch);
  return fmt::format("Launch {}: each device below keeps {} {} of its peak.", launch,
                     found.scatter ? "roughly" : "at least", kept);
}

std::string gap_warning(const Ranges& ranges, std::optional<Workgroups> most) {
  if (std::ranges::none_of(ranges, &Recommendation::more_groups_may_help))
    return "";
  return wrapped(fmt::format("A search tries few counts of groups, so more groups within the limit may be "
                             "faster. Tune with --groups 1..{}.",
                             most.value().value),
                 "! ");
}

std::string conditions_text(const Ranges& ranges) {
  std::set<std::string> notes;
  for (const Recommendation& found : ranges)
    for (const DeviceOutcome& device : found.devices)
      if (device.is_conditional())
        notes.insert(device.condition());
  return notes.empty() ? "" : wrapped(captured_text(notes), "! ");
}

std::string recommendation_text(const Recommendation& found, const WorkKey& job, const Labels& labels) {
  const WorkKey& variant = found.configuration.variant;
  const bool own_variants = found.own_variants;
  const std::string launch = fmt::format("{}{} with {}", own_variants ? job_text(job) : work_text(variant),
                                         own_variants             ? ", in each device's own variant,"
                                         : variant.layout.empty() ? ""
                                                                  : fmt::format(" ({})", variant.layout),
                                         rule_text(found));
  std::string text = wrapped(headline(found, launch));
  Table table;
  for (const DeviceOutcome& device : found.devices) {
    const auto& [chosen, peak] = device;
    const std::string its_variant =
        peak.series == chosen.series ? "" : Labels{{}, {}}.variant(peak.series->work) + ", ";
    table.add({{"device", labels.device(chosen.series->source), Align::left},
               {"variant", own_variants ? variant_text(chosen.series->work) : "", Align::left},
               {"groups", chosen.point.launch.groups},
               {"GB/s", chosen.point.bandwidth},
               {"own peak", peak.point.bandwidth},
               {"loses", Share{1} - device.share()},
               {"its peak takes", its_variant + launch_text(peak.point.launch), Align::left}});
  }
  text += "\n" + table_text(table);
  if (!job.method.empty())
    text += wrapped(fmt::format("These are figures of {} calls, by the host's clock.", job.method), "- ");
  if (std::ranges::any_of(found.devices,
                          [](const auto& device) { return device.chosen.point.flags.has(Flag::cached); }))
    text += wrapped(
        "Some figures are flagged cached, and are not memory bandwidth. Sweep with a larger --size.", "! ");
  for (const DeviceOutcome& device : found.devices)
    if (device.may_lose_more())
      text += wrapped(fmt::format("{} was still rising where its grid ends, so it may lose more.",
                                  labels.device(device.peak.series->source)),
                      "! ");
  const auto missing =
      texts_of(found.missing, [&](const DeviceKey& source) { return labels.device(source); });
  return missing.empty() ? text
                         : text + wrapped(fmt::format("No usable figure from {}.", listed(missing)), "! ");
}

}  // namespace

std::string advice_text(const Advice& advice, const Labels& labels) {
  std::vector<std::string> parts;
  std::vector<std::string> jobs;
  for (const JobAdvice& one : advice.jobs)
    if (one.common.empty())
      jobs.push_back(job_text(one.job));
    else
      parts.push_back(recommendation_text(one.common.back(), one.job, labels) +
                      (one.common.size() > 1 ? ranges_text(one, labels) : "") +
                      gap_warning(one.common, advice.most_groups) + conditions_text(one.common));
  if (!jobs.empty())
    parts.push_back(
        wrapped(fmt::format("The devices have no launch of {} in common{}; sweep each with the same options.",
                            listed(jobs), advice.most_groups ? " within --max-groups" : ""),
                "! "));
  return join(parts, "\n");
}

}  // namespace clsweep
