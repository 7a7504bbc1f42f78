#include "views/json/analysis_json.hpp"

#include <functional>
#include <utility>

#include <fmt/format.h>

#include "analysis/findings/patterns.hpp"
#include "analysis/findings/standings.hpp"
#include "views/json/json_values.hpp"

namespace clsweep {
namespace {

Json need_json(const Series& series, Gbps level) {
  const auto need = need_for(series.points, level);
  const auto items = need ? std::optional{need->fewest_work_items.launch.work_items} : std::nullopt;
  const auto fewest = need ? need->fewest_groups : std::nullopt;
  const auto groups = fewest ? fewest->launch.groups : std::nullopt;
  const auto per_unit = [&](auto count) {
    return count && series.compute_units ? value_json(count->real() / series.compute_units->real()) : Json{};
  };
  return {{"bandwidth_gbps", value_json(level.value)},
          {"work_items", value_json(items)},
          {"workgroups", value_json(groups)},
          {"workgroup_size", value_json(fewest ? fewest->launch.group_size : std::nullopt)},
          {"work_items_per_compute_unit", per_unit(items)},
          {"workgroups_per_compute_unit", per_unit(groups)}};
}

Json cliff_json(const Cliff& cliff) {
  return joined_json(measured_json(cliff.after),
                     {{"loss", value_json(cliff.loss)}, {"before", measured_json(cliff.before)}});
}

Json size_knee_json(const SizeKnee& size) {
  return {{"workgroup_size", size.size.value},
          {"peak_gbps", size.peak.value},
          {"knee", optional_json(size.knee, measured_json)},
          {"wave", size.edge ? value_json(size.edge->before.launch.groups) : Json{}},
          {"knee_is_upper_bound", size.is_upper_bound}};
}

Json size_curve_json(const SizeCurve& curve) {
  const auto step = [](SizeCurve::Step one) {
    return one == nullptr ? Json{}
                          : joined_json(measured_json(one->found.peak),
                                        {{"array_bytes", value_json(one->work.array)},
                                         {"seconds_per_launch", value_json(one->peak_time)}});
  };
  return joined_json(series_key_json(curve.peak->source, without_array(curve.peak->work)),
                     {{"fixed_cost_seconds", value_json(curve.fixed_cost)},
                      {"peak", step(curve.peak)},
                      {"half_of_peak", step(curve.half)},
                      {"largest_cached", step(curve.largest_cached)},
                      {"fastest_cached", step(curve.fastest_cached)},
                      {"sizes", list_json(curve.steps, step)}});
}

Json agreement_json(const Agreement& agreement) {
  return {{"counts", agreement.counts},
          {"median_spread", value_json(agreement.median_spread)},
          {"worst_spread", value_json(agreement.worst_spread)},
          {"size_matters", agreement.size_matters()}};
}

Json little_json(const LittlesLaw& law) {
  return {{"gbps_per_work_item", value_json(law.per_work_item.value)},
          {"bytes_per_work_item", law.per_round.value},
          {"latency_ns", value_json(law.latency.count() * 1e9)},
          {"bytes_in_flight", law.in_flight.value}};
}

// Where no launch surely reaches the threshold, the range runs to the grid's end.
Json range_json(const Series& series, LaunchCount count) {
  const auto& range = series.found.knee_range;
  if (!range || !range->from.along(count))
    return nullptr;
  return {{"from", measured_json(*range->from.along(count))},
          {"to",
           measured_json(range->to ? *range->to->along(count) : best_by(series.points, count).back().get())},
          {"bounded", range->to.has_value()}};
}

// Series are referred to by their place in the list of them.
struct SeriesIndex {
  const Series* first;
  Json operator()(const Series* series) const { return series == nullptr ? Json{} : Json(series - first); }
};

Json series_json(SeriesIndex index, std::optional<Gbps> target, const Explanation& explanation) {
  const Series& series = *explanation.series;
  const Saturation& found = series.found;
  const auto knee = found.falls_short() ? std::nullopt : std::optional{found.knee};
  const auto fewest = knee ? knee->fewest_groups : std::nullopt;
  Flags flags;
  for (const Measured& point : series.points)
    flags.add(point.flags);
  const auto milestone = [&](Share share) {
    return joined_json({{"share", share.value}}, need_json(series, found.full_rate() * share.value));
  };
  return joined_json(
      series_key_json(series.source, series.work),
      {{"compute_units", value_json(series.reported_units ? series.reported_units : series.compute_units)},
       {"group_units", value_json(series.compute_units)},
       {"points", series.points.size()},
       {"flags", flag_names(flags)},
       {"peak_gbps", found.peak.bandwidth.value},
       {"pin_gbps", value_json(series.pin)},
       {"share_of_pin", value_json(found.pin_share)},
       {"knee_work_items", knee ? value_json(knee->fewest_work_items.launch.work_items) : Json{}},
       {"fewest_workgroups", value_json(fewest ? fewest->launch.groups : std::nullopt)},
       {"verdict", value_json(found.verdict)},
       {"peak", measured_json(found.peak)},
       {"knee", knee ? measured_json(knee->fewest_work_items) : Json{}},
       {"below_knee", knee ? optional_json(knee->below, measured_json) : Json{}},
       {"leanest", optional_json(fewest, measured_json)},
       {"cliffs", list_json(found.cliffs, cliff_json)},
       {"group_sizes", list_json(found.sizes, size_knee_json)},
       {"equal_work_items", optional_json(found.agreement, agreement_json)},
       {"littles_law", optional_json(found.little, little_json)},
       {"needs", list_json(milestones, milestone)},
       {"target", optional_json(target, [&](Gbps level) { return need_json(series, level); })},
       {"scatter", found.noise.is_known ? value_json(found.noise.scatter) : Json{}},
       {"knee_range", range_json(series, LaunchCount::work_items)},
       {"leanest_range", range_json(series, LaunchCount::workgroups)},
       {"limit", name(explanation.limit)},
       {"kind", name(series.kind)},
       {"remarks", names_json(explanation.remarks)},
       {"last", measured_json(found.last)},
       {"knee_is_upper_bound", series.knee_is_upper_bound(LaunchCount::work_items)},
       {"leanest_is_upper_bound", series.knee_is_upper_bound(LaunchCount::workgroups)},
       {"noisy", !found.noise.is_slight()},
       {"gap_between_runs", value_json(series.gap_between_runs)},
       {"seconds_per_call", value_json(own_peak(series).call_time())},
       {"full_of_work_items", explanation.is_full()},
       {"array_bytes_in_flight", value_json(bytes_in_flight(series))},
       {"faster_variant", index(explanation.faster_variant)},
       {"deepen_by", value_json(explanation.deepening())},
       {"loads_at_the_end", value_json(explanation.loads_at_the_end)},
       {"groups_to_try", value_json(explanation.groups_to_try())},
       {"kernel_peak_gbps", value_json(found.kernels_peak)}});
}

Json pick_json(SeriesIndex index, const Pick& one) {
  return joined_json(measured_json(one.point), {{"series", index(one.series)},
                                                {"share_of_pin", value_json(one.pin_share())},
                                                {"seconds_per_call", value_json(one.call_time())},
                                                {"flags", flag_names(one.point.flags)}});
}

Json lean_json(SeriesIndex index, const std::optional<Lean>& lean) {
  Json json;
  for (const auto& [key, part] :
       {std::pair{std::string{"leanest"}, &Lean::groups}, {"fewest_work_items", &Lean::work_items}}) {
    const Fewest* fewest = lean ? &(*lean.*part) : nullptr;
    json[key] = fewest != nullptr ? pick_json(index, fewest->pick) : Json{};
    json[key + "_range"] = fewest != nullptr && fewest->doubt
                               ? Json{{"from", measured_json(fewest->doubt->from)},
                                      {"to", optional_json(fewest->doubt->to, measured_json)}}
                               : Json{};
    json[key + "_is_upper_bound"] = fewest != nullptr && fewest->is_upper_bound();
  }
  return json;
}

Json headline_json(SeriesIndex index, const Headline& headline) {
  const auto plain = [&](const Pick& peak) {
    return joined_json({{"fastest", pick_json(index, peak)}}, lean_json(index, headline.plain));
  };
  return joined_json(
      joined_json({{"kernel", value_json(headline.job.kernel)},
                   {"type", value_json(headline.job.type)},
                   {"fastest", pick_json(index, headline.fastest)}},
                  lean_json(index, headline.best)),
      {{"plain", optional_json(headline.plain_peak, plain)},
       {"depth_pays", headline.depth_pays()},
       {"may_go_higher", headline.may_go_higher()},
       {"slowest_shape", optional_json(headline.slowest_shape(), measured_json)},
       {"conditions", optional_json(headline.conditions, [](const auto& notes) { return Json(notes); })}});
}

Json pattern_json(SeriesIndex index, const PatternCost& cost) {
  const WorkKey& job = cost.headline.job;
  return joined_json({{"kernel", value_json(job.kernel)},
                      {"type", value_json(job.type)},
                      {"stride", job.stride.value},
                      {"offset", job.offset.value},
                      {"fastest", pick_json(index, cost.headline.fastest)},
                      {"in_order", optional_json(cost.in_order, std::bind_front(pick_json, index))},
                      {"share_of_in_order", value_json(cost.share_of_in_order())}},
                     lean_json(index, cost.headline.best));
}

Json search_winners_json(SeriesIndex index, const SearchWinners& best) {
  return {{"fastest", pick_json(index, best.fastest)},
          {"leanest", pick_json(index, best.leanest)},
          {"fewest_work_items", optional_json(best.fewest_work_items, std::bind_front(pick_json, index))}};
}

template <Named E>
Json counts_json(const ByName<E, std::size_t>& counts) {
  Json json;
  for (const E key : values_of<E>())
    json[std::string{name(key)}] = counts[key];
  return json;
}

Json device_findings_json(SeriesIndex index, const DeviceFindings& device) {
  const Patterns patterns = patterns_of(device.series);
  return joined_json(source_json(device.source()),
                     {{"best", list_json(device.headlines, std::bind_front(headline_json, index))},
                      {"tuned", list_json(device.tuned, std::bind_front(search_winners_json, index))},
                      {"statuses", counts_json(device.counts.by_status)},
                      {"flags", counts_json(device.counts.flagged)},
                      {"host_timed_points", device.counts.host_timed},
                      {"timing_notes", names_json(device.timing)},
                      {"uneven_runs", index(device.uneven_runs)},
                      {"patterns", list_json(patterns.costs, std::bind_front(pattern_json, index))},
                      {"fetch_block_bytes", patterns.block ? value_json(patterns.block->size) : Json{}}});
}

Json contrast_json(const Contrast& contrast, SeriesIndex index) {
  const auto range = [&](const LeadRange& one) -> Json {
    return {{"from", one.from},
            {"to", one.to},
            {"faster", index(one.leader)},
            {"largest_ratio", value_json(one.most)}};
  };
  const auto crossing = [&](const Crossing& one) -> Json {
    return {{"after", one.after}, {"before", one.before}, {"faster", index(one.new_leader)}};
  };
  return {{"interpolated", contrast.interpolated},
          {"ranges", list_json(contrast.ranges, range)},
          {"crossings", list_json(contrast.crossings, crossing)}};
}

Json pair_json(SeriesIndex index, const DevicePair& pair) {
  Json json{{"first", index(pair.first)},
            {"second", index(pair.second)},
            {"at_equal_workgroups", nullptr},
            {"at_equal_work_items", nullptr}};
  for (const Contrast& contrast : pair.contrasts)
    json[fmt::format("at_equal_{}", name(contrast.launch_count))] = contrast_json(contrast, index);
  return json;
}

Json ranking_json(SeriesIndex index, const Ranking& ranking) {
  const PeakRanking& peaks = ranking.peaks;
  const auto series = [&](const Pick& one) { return index(one.series); };
  const auto equal_groups = [&](const EqualGroups& figures) -> Json {
    return {{"workgroups", figures.groups.value},
            {"outcome", name(figures.outcome)},
            {"lead", value_json(figures.lead())},
            {"points", list_json(figures.order, std::bind_front(pick_json, index))}};
  };
  Json json{{"series", list_json(peaks.order, series)},
            {"differences", names_json(ranking.differences)},
            {"peak",
             {{"outcome", name(peaks.outcome)},
              {"series", list_json(peaks.highest, series)},
              {"may_go_higher", list_json(peaks.may_go_higher, index)}}},
            {"fewest_workgroups", nullptr},
            {"fewest_work_items", nullptr},
            {"at_equal_workgroups", list_json(ranking.equal_groups, equal_groups)},
            {"at_equal_work_items", ranking.lead && !ranking.lead->contrast.ranges.empty()
                                        ? contrast_json(ranking.lead->contrast, index)
                                        : Json{}}};
  for (const NeedRanking& need : ranking.needs)
    json[fmt::format("fewest_{}", name(need.count))] = {{"outcome", name(need.outcome)},
                                                        {"series", list_json(need.fewest, index)},
                                                        {"at_most", value_json(need.at_most)},
                                                        {"exact", need.is_exact},
                                                        {"against", value_json(need.against)}};
  return json;
}

// One entry a line, each turned to text at once: a tree of them all would take many times the file's size.
template <class Items, class Convert>
void append_json_list(std::string& text, std::string_view key, const Items& items, Convert convert) {
  text += fmt::format(",\n  \"{}\": [", key);
  std::string_view gap = "\n    ";
  for (const auto& item : items)
    text.append(std::exchange(gap, ",\n    ")).append(json_text(convert(item), JsonLayout::one_line));
  text += std::empty(items) ? "]" : "\n  ]";
}

}  // namespace

std::string analysis_json(const Results& results, const Findings& findings, std::optional<Gbps> target,
                          const std::optional<FloorVerdict>& floor) {
  const std::vector<Series>& series = findings.series;
  const SeriesIndex index{series.data()};
  const RowList not_ok =
      those_of(list_of(results.rows), [](const Row& row) { return row.status != Status::ok; });
  const std::vector<std::string> warnings = unfinished_warnings(results);
  const auto as_is = [](const auto& item) { return Json(item); };

  std::string text = "{\n  \"threshold\": " + json_text(value_json(findings.threshold));
  std::vector<Explanation> explanations;
  std::vector<SizeCurve> by_size;
  for (const DeviceFindings& device : findings.devices) {
    append_to(explanations, device.explanations);
    append_to(by_size, device.size_curves);
  }
  append_json_list(text, "series", explanations, std::bind_front(series_json, index, target));
  append_json_list(text, "size_curves", by_size, size_curve_json);
  append_json_list(text, "comparisons", device_pairs(series), std::bind_front(pair_json, index));
  append_json_list(text, "devices", findings.devices, std::bind_front(device_findings_json, index));
  const Standings standings = findings.devices.size() > 1 ? standings_of(series) : Standings{};
  append_json_list(text, "rankings", standings.rankings, std::bind_front(ranking_json, index));
  append_json_list(text, "not_compared", standings.not_compared, source_json);
  append_json_list(text, "not_ok", not_ok, [](const Row* row) { return bad_row_json(*row); });
  for (const Study* study : results.studies) {
    append_json_list(text, study->command.name, study->json(results.files), as_is);
    const Json more = study->more_json != nullptr ? study->more_json(results.files) : Json::object();
    for (const auto& entry : more.items())
      if (entry.value().is_array())
        append_json_list(text, entry.key(), entry.value(), as_is);
      else
        text += fmt::format(",\n  \"{}\": {}", entry.key(), json_text(entry.value(), JsonLayout::one_line));
  }
  append_json_list(text, "warnings", warnings, as_is);
  text += fmt::format(",\n  \"finished\": {},\n  \"floor\": {}\n}}\n", warnings.empty(),
                      json_text(optional_json(floor, floor_json), JsonLayout::one_line));
  return text;
}

}  // namespace clsweep
