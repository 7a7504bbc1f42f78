#include "views/text/headline.hpp"

#include <cmath>
#include <map>
#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "views/text/summary.hpp"

namespace clsweep {
namespace {

// The layout is named where it is not the usual one and tells variants apart.
std::string variant_words(const Headline& headline, const Pick& pick) {
  const WorkKey& work = pick.series->work;
  Labels labels{{}, {}};
  for (const Series* one : headline.rivals)
    if (work.layout != name(Layout::strided))
      labels.add(WorkKey{.layout = one->work.layout});
  return labels.variant(work);
}

bool has_variants(const Headline& headline) {
  return set_of(headline.rivals, [](const Series* one) { return without_array(one->work); }).size() > 1;
}

std::string arrays_words(const Pick& pick) {
  return pick.series->work.array ? fmt::format(" on {} arrays", describe(*pick.series->work.array)) : "";
}

std::string peak_detail(const Headline& headline) {
  const Pick& peak = headline.fastest;
  std::vector<std::string> parts;
  if (const auto time = peak.call_time())
    parts.push_back(describe(*time) + " a call");
  if (peak.point.flags.has(Flag::cached))
    parts.emplace_back("perhaps from a cache");
  else if (const auto share = peak.pin_share())
    parts.push_back(percent_text(*share) + " of the theoretical limit");
  const std::string variant = variant_words(headline, peak);
  const bool sizes_vary =
      set_of(headline.rivals, [](const Series* one) { return one->work.array; }).size() > 1;
  parts.push_back(fmt::format("{}with {}{}.", variant.empty() ? "" : fmt::format("as {} ", variant),
                              launch_text(peak.point.launch), sizes_vary ? arrays_words(peak) : ""));
  return join(parts, ", ");
}

std::string threads_words(const Launch& launch) {
  const std::string threads = counted(launch.work_items.value, "thread");
  return launch.groups && launch.group_size ? fmt::format("{} ({})", launch_text(launch), threads) : threads;
}

// "26 groups of 256 (6,656 threads)"
std::string need_words(const Headline& headline, const Lean& lean) {
  const Fewest& fewest = lean.groups;
  if (fewest.doubt) {
    const std::string_view unit = fewest.count == LaunchCount::workgroups ? "group" : "thread";
    if (!fewest.at_most() && fewest.at_least() == 1)
      return fmt::format("a number of {}s that the noise hides", unit);
    return fmt::format("{} {}{}{}", fewest_cell(fewest).text(), unit, fewest.at_most() == 1U ? "" : "s",
                       fewest.at_most() == fewest.at_least() ? "" : " (noise hides how many)");
  }
  const bool other_arrays = fewest.pick.series->work.array != headline.fastest.series->work.array;
  return fmt::format("{}{}{}", threads_words(fewest.pick.point.launch),
                     other_arrays ? arrays_words(fewest.pick) : "",
                     fewest.is_upper_bound() ? "; fewer were not tried" : "");
}

// Smaller groups may do it with fewer threads in all, perhaps as another variant.
std::string lean_words(const Headline& headline, const Lean& lean) {
  std::string groups = need_words(headline, lean);
  if (lean.is_one_launch() || lean.groups.doubt || lean.work_items.doubt)
    return groups;
  const Pick& pick = lean.work_items.pick;
  const Launch& launch = pick.point.launch;
  const std::string variant = variant_words(headline, pick);
  const std::string arrays =
      pick.series->work.array != lean.groups.pick.series->work.array ? arrays_words(pick) : "";
  if (variant == variant_words(headline, lean.groups.pick) && launch.groups && launch.group_size)
    return fmt::format("{}, or {} of {} ({}){}", groups, with_commas(launch.groups->value),
                       group_text(launch), with_commas(launch.work_items.value), arrays);
  return fmt::format("{}. The fewest threads are {}, in {}{}{}", groups, with_commas(launch.work_items.value),
                     launch_text(launch), variant.empty() ? "" : " as " + variant, arrays);
}

std::string best_line(const Headline& headline) {
  const Lean& best = headline.best;
  const std::string share = percent_text(headline.threshold());
  if (!best.groups.doubt && best.groups.pick.is(headline.fastest) && best.is_one_launch())
    return fmt::format("No smaller launch that was measured reaches {} of this peak.", share);
  const std::string variant = variant_words(headline, best.groups.pick);
  return fmt::format("For {} of this peak, {} needs {}.", share,
                     !has_variants(headline) || variant.empty() ? "it"
                     : headline.plain_is_best()                 ? fmt::format("a plain kernel ({})", variant)
                                                : fmt::format("the best kernel ({})", variant),
                     lean_words(headline, best));
}

Share plain_share(const Headline& headline) {
  return Share{headline.plain_peak.value().point.bandwidth / headline.fastest.point.bandwidth};
}

// Rounded down, so that what falls short of 90% is never called 90%.
std::string short_share_text(Share share) {
  return percent_text(share < Share{0.1} ? share : Share{std::floor(share.value * 100) / 100});
}

std::string plain_line(const Headline& headline) {
  const Pick& pick = headline.plain ? headline.plain->groups.pick : headline.plain_peak.value();
  const std::string subject = fmt::format("A plain kernel ({})", variant_words(headline, pick));
  if (!headline.plain)
    return fmt::format("{} gets to only {} of the peak with any launch that was tried.", subject,
                       short_share_text(plain_share(headline)));
  const auto knee = headline.plain_knee();
  return fmt::format(
      "{} needs {}.{}", subject, lean_words(headline, *headline.plain),
      knee ? fmt::format(" With {} it gets to {}.", launch_text(knee->launch),
                         short_share_text(Share{knee->bandwidth / headline.fastest.point.bandwidth}))
           : "");
}

std::string depth_line(const Headline& headline) {
  const WorkKey& work = headline.best.groups.pick.series->work;
  const Depth depth = depth_of(work).value();
  const std::string has =
      fmt::format("keeps {} of {} bytes in flight per array",
                  counted(depth.accesses.value, work.kernel == "write" ? "store" : "load"), depth.each.value);
  if (!headline.plain_peak)
    return fmt::format("A thread of {} {}.", variant_words(headline, headline.best.groups.pick), has);
  return fmt::format("The difference: a thread {}, not one of {} bytes.", has,
                     depth_of(headline.plain_peak->series->work).value().each.value);
}

std::vector<std::string> need_lines(const Headline& headline) {
  const Series& top = *headline.fastest.series;
  if (const auto slowest = headline.slowest_shape())
    return {fmt::format("The slowest shape, {}, gives {} of that.", group_text(slowest->launch),
                        percent_text(Share{slowest->bandwidth / headline.fastest.point.bandwidth}))};
  if (top.varies_only_shape() || (headline.rivals.size() == 1 && top.points.size() == 1))
    return {};
  std::vector<std::string> lines{best_line(headline)};
  if (headline.plain_peak && !headline.plain_is_best())
    lines.push_back(plain_line(headline));
  const WorkKey& leanest = headline.best.groups.pick.series->work;
  if (headline.plain_peak ? headline.depth_pays() : depth_of(leanest) && leanest.unroll > Unroll{1})
    lines.push_back(depth_line(headline));
  return lines;
}

TitledRow headline_row(const std::string& device, const Headline& headline) {
  const Lean& best = headline.best;
  const auto groups = [](const Lean& lean) {
    return lean.groups.count == LaunchCount::workgroups ? fewest_cell(lean.groups) : TableCell{};
  };
  const auto& plain = headline.plain;
  const TableCell falls_short =
      headline.plain_peak ? TableCell{short_share_text(plain_share(headline)) + " at most"} : TableCell{};
  std::string variant = variant_words(headline, best.groups.pick);
  if (const std::string other = variant_words(headline, best.work_items.pick); other != variant)
    variant += "; threads: " + other;
  const Flags& flags = headline.fastest.point.flags;
  return {{"device", device, Align::left},
          {"kernel", job_title(headline.job), Align::left},
          {"peak\nGB/s", headline.fastest.point.bandwidth},
          {"best:\ngroups", groups(best)},
          {"best:\nthreads", fewest_cell(best.work_items)},
          {"best kernel", variant, Align::left},
          {"plain:\ngroups", plain ? groups(*plain) : falls_short},
          {"plain:\nthreads", plain ? fewest_cell(plain->work_items) : TableCell{}},
          {"caution",
           is_not_memory(flags)                      ? "not memory bandwidth"
           : !noise_at(headline.fastest).is_slight() ? "noisy"
           : headline.may_go_higher()                ? "may go higher"
                                                     : "",
           Align::left}};
}

}  // namespace

TableCell fewest_cell(const Fewest& fewest) {
  if (fewest.is_upper_bound())
    return CountRange{.to = fewest.measured()};
  if (!fewest.at_most() && fewest.at_least() == 1)
    return "cannot tell";
  return CountRange{fewest.at_least(), fewest.at_most()};
}

std::vector<std::string> condition_sentences(const Headline& headline) {
  if (!headline.conditions)
    return {};
  return {captured_text(*headline.conditions)};
}

HeadlineWords headline_words(const Headline& headline) {
  const Pick& peak = headline.fastest;
  const Noise noise = noise_at(peak);
  const bool still_rising =
      peak.series->kind == SeriesKind::sweep && peak.series->found.verdict == Verdict::still_rising;
  HeadlineWords words{fmt::format("{} {}", job_title(headline.job),
                                  noise.is_slight() && !still_rising ? "peaks at" : "reached"),
                      gbps_text(peak.point.bandwidth) + " GB/s", peak_detail(headline)};
  if (!noise.is_slight())
    words.lines.push_back(
        fmt::format("The figures scatter{}, so this best one is likely too high.",
                    noise.scatter > 0.01 ? " by " + percent_text(Share{noise.scatter}) : ""));
  // Its caution may stand in another section.
  for (const Flag flag : {Flag::throttled, Flag::unchecked, Flag::overcounted})
    if (peak.point.flags.has(flag))
      words.lines.push_back(fmt::format("That figure is flagged {}: see below.", name(flag)));
  if (still_rising)
    words.lines.emplace_back("Still rising at the largest launch measured.");
  append_to(words.lines, need_lines(headline));
  append_to(words.lines, condition_sentences(headline));
  return words;
}

std::string headline_text(const Headline& headline) {
  const auto [subject, figure, detail, lines] = headline_words(headline);
  return wrapped(fmt::format("{} {}{} {}", subject, figure, detail.starts_with("with ") ? "" : ",", detail)) +
         bullets_text(lines);
}

Table headline_table(std::span<const DeviceFindings> devices) {
  Labels labels{{}, {}};
  for (const DeviceFindings& device : devices)
    labels.add(device.source());
  std::multimap<WorkKey, TitledRow> rows;
  for (const DeviceFindings& device : devices)
    for (const Headline& headline : device.headlines)
      rows.emplace(headline.job, headline_row(labels.device(device.source()), headline));
  Table table;
  for (const auto& [job, row] : rows)
    table.add(row);
  return table;
}

std::string headline_caption(Share threshold) {
  return fmt::format(
      "Each peak, and the fewest groups and threads that reach {} of it. A thread of a plain kernel loads "
      "one "
      "number at a time. One of 'float4 x8' keeps 8 loads of 4 in flight, so fewer threads do.",
      percent_text(threshold));
}

}  // namespace clsweep
