#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "curves/labels.hpp"
#include "curves/summary.hpp"
#include "render/table.hpp"

namespace clsweep {
namespace {

std::string lone_work_text(const WorkKey& work) {
  return Labels{{}, std::span{&work, 1}}.work(work);
}

std::string rule_text(const Configuration& configuration) {
  const auto& [kind, count] = configuration.rule;
  if (!count)
    return fmt::format("as many groups of {} as cover the array once", configuration.group_size.value);
  return fmt::format("{} of {} {}", counted(count->value, "group"), configuration.group_size.value,
                     kind == RuleKind::fixed ? "on every device" : "per compute unit");
}

std::string recommendation_text(const Recommendation& found, const Labels& labels) {
  const WorkKey& variant = found.configuration.variant;
  const std::string launch = fmt::format("{}{} with {}", lone_work_text(variant),
                                         variant.layout.empty() ? "" : fmt::format(" ({})", variant.layout),
                                         rule_text(found.configuration));
  std::string text = wrapped(
      found.ties > 0 ? fmt::format("No launch is clearly the best: the figures scatter by {}, which could "
                                   "make any of {} as good as the one that measured best, {}.",
                                   percent_text(*found.scatter), counted(found.ties, "other"), launch)
                     : fmt::format("Launch {}: each device below keeps {} {} of its peak.", launch,
                                   found.scatter ? "roughly" : "at least",
                                   percent_text(Share{std::floor(found.worst_share.value * 100) / 100})));
  Table table{.headings = {{"device", Align::left},
                           {"layout", Align::left},
                           {"groups"},
                           {"GB/s"},
                           {"own peak"},
                           {"loses"},
                           {"its peak takes", Align::left}}};
  for (const DeviceOutcome& device : found.devices) {
    const auto& [chosen, peak] = device;
    const WorkKey& best = peak.series->work;
    const std::string its_variant = Labels{{}, std::span{&best, 1}}.variant(best);
    table.rows.push_back(
        {labels.device(chosen.series->source), found.own_layouts ? chosen.series->work.layout : "",
         with_commas(chosen.point.launch.groups.value().value), gbps_text(chosen.point.bandwidth),
         gbps_text(peak.point.bandwidth), percent_text(Share{1} - device.share()),
         fmt::format("{}{}", peak.series == chosen.series ? "" : its_variant + ", ",
                     launch_text(peak.point.launch))});
  }
  text += "\n" + table_text(table);
  if (found.own_layouts)
    text += wrapped("The devices share no layout, so each keeps its own.", "- ");
  if (std::ranges::any_of(found.devices,
                          [](const auto& device) { return device.chosen.point.flags.has(Flag::cached); }))
    text += wrapped(
        "Some figures are flagged cached, and are not memory bandwidth. Sweep with a larger --size.", "! ");
  for (const DeviceOutcome& device : found.devices)
    if (device.peak.series->found.verdict == Verdict::still_rising &&
        device.peak.series->completion == Completion::finished)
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
  auto parts = texts_of(advice.recommendations,
                        [&](const Recommendation& found) { return recommendation_text(found, labels); });
  const auto jobs = texts_of(advice.without_common_launch, lone_work_text);
  if (!jobs.empty())
    parts.push_back(
        wrapped(fmt::format("The devices have no launch of {} in common; sweep each with the same options.",
                            listed(jobs)),
                "! "));
  return join(parts, "\n");
}

}  // namespace clsweep
