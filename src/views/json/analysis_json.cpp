#include "views/json/analysis_json.hpp"

#include <utility>

#include <fmt/format.h>

#include "analysis/findings/contrast.hpp"
#include "views/json/json_values.hpp"

namespace clsweep {
namespace {

template <class T, class Convert>
Json optional_json(const std::optional<T>& value, Convert convert) {
  return value ? convert(*value) : Json{};
}

template <class Items, class Convert>
Json list_json(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items)
    list.push_back(convert(item));
  return list;
}

Json joined_json(Json first, const Json& second) {
  first.update(second);
  return first;
}

Json variant_json(const WorkKey& key) {
  Json json;
  for (const SweepAxis& axis : sweep_axes())
    if (axis.word != nullptr)
      json[std::string{axis.name}] = axis_json(axis, key);
  return json;
}

Json work_json(const WorkKey& key) {
  Json json;
  for (const SweepAxis& axis : sweep_axes())
    json[std::string{axis.name}] = axis_json(axis, key);
  return json;
}

Json series_key_json(const DeviceKey& source, const WorkKey& work) {
  return joined_json(source_json(source), work_json(work));
}

Json measured_json(const Measured& point) {
  return joined_json(launch_json(point.launch), {{"bandwidth_gbps", point.bandwidth.value}});
}

Json bad_row_json(const Row& row) {
  return joined_json(joined_json(series_key_json(row.source(), row.work()), launch_json(row.launch)),
                     {{"status", name(row.status)}, {"note", value_json(row.note())}});
}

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
          {"wave", size.edge ? value_json(size.edge->before.launch.groups) : Json{}}};
}

Json size_curve_json(const SizeCurve& curve) {
  const auto step = [](SizeCurve::Step one) {
    return one == nullptr
               ? Json{}
               : joined_json(
                     measured_json(one->found.peak),
                     {{"array_bytes", value_json(one->work.array)},
                      {"seconds_per_launch", one->peak_time ? Json(one->peak_time->count()) : Json{}}});
  };
  return joined_json(series_key_json(curve.peak->source, without_array(curve.peak->work)),
                     {{"fixed_cost_seconds", curve.fixed_cost ? Json(curve.fixed_cost->count()) : Json{}},
                      {"peak", step(curve.peak)},
                      {"half_of_peak", step(curve.half)},
                      {"largest_cached", step(curve.largest_cached)},
                      {"fastest_cached", step(curve.fastest_cached)},
                      {"sizes", list_json(curve.steps, step)}});
}

Json agreement_json(const Agreement& agreement) {
  return {{"counts", agreement.counts},
          {"median_spread", value_json(agreement.median_spread)},
          {"worst_spread", value_json(agreement.worst_spread)}};
}

Json little_json(const LittlesLaw& law) {
  return {{"gbps_per_work_item", value_json(law.per_work_item.value)},
          {"bytes_per_work_item", law.per_round.value},
          {"latency_ns", value_json(law.latency.count() * 1e9)},
          {"bytes_in_flight", law.in_flight.value}};
}

// Where no launch surely reaches the threshold, the range runs to the grid's end.
Json range_json(const Series& series, std::optional<Measured> (*point_of)(const Need&),
                const Measured& last) {
  const auto& range = series.found.knee_range;
  if (!range || !point_of(range->from))
    return nullptr;
  return {{"from", measured_json(*point_of(range->from))},
          {"to", measured_json(range->to ? *point_of(*range->to) : last)},
          {"bounded", range->to.has_value()}};
}

Json floor_json(const FloorVerdict& verdict) {
  const auto check = [](const FloorCheck& one) {
    return joined_json(source_json(one.source), {{"kernel", value_json(one.kernel)},
                                                 {"status", name(one.status)},
                                                 {"best_gbps", value_json(one.best)},
                                                 {"share_of_pin", value_json(one.share_of_pin)},
                                                 {"reason", value_json(one.reason)}});
  };
  return {{"min_gbps", value_json(verdict.floor.rate)},
          {"min_share", value_json(verdict.floor.share_of_pin)},
          {"status", name(verdict.status)},
          {"checks", list_json(verdict.checks, check)}};
}

Json series_json(const Explanation& explanation, std::optional<Gbps> target) {
  const Series& series = *explanation.series;
  const Saturation& found = series.found;
  const auto& fewest = found.knee.fewest_groups;
  Json flags = Json::array();
  for (const Flag flag : values_of<Flag>())
    if (has_flag(series, flag))
      flags.push_back(name(flag));
  const auto milestone = [&](Share share) {
    return joined_json({{"share", share.value}}, need_json(series, found.peak.bandwidth * share.value));
  };
  return joined_json(
      series_key_json(series.source, series.work),
      {{"compute_units", value_json(series.reported_units ? series.reported_units : series.compute_units)},
       {"group_units", value_json(series.compute_units)},
       {"points", series.points.size()},
       {"flags", flags},
       {"peak_gbps", found.peak.bandwidth.value},
       {"pin_gbps", value_json(series.pin)},
       {"share_of_pin", value_json(found.pin_share)},
       {"knee_work_items", found.knee.fewest_work_items.launch.work_items.value},
       {"fewest_workgroups", value_json(fewest ? fewest->launch.groups : std::nullopt)},
       {"verdict", value_json(found.verdict)},
       {"peak", measured_json(found.peak)},
       {"knee", measured_json(found.knee.fewest_work_items)},
       {"below_knee", optional_json(found.knee.below, measured_json)},
       {"leanest", optional_json(fewest, measured_json)},
       {"cliffs", list_json(found.cliffs, cliff_json)},
       {"group_sizes", list_json(found.sizes, size_knee_json)},
       {"equal_work_items", optional_json(found.agreement, agreement_json)},
       {"littles_law", optional_json(found.little, little_json)},
       {"needs", list_json(milestones, milestone)},
       {"target", optional_json(target, [&](Gbps level) { return need_json(series, level); })},
       {"scatter", found.noise.is_known ? value_json(found.noise.scatter) : Json{}},
       {"knee_range",
        range_json(
            series, [](const Need& need) { return std::optional{need.fewest_work_items}; }, found.last)},
       {"leanest_range", range_json(
                             series, [](const Need& need) { return need.fewest_groups; },
                             fewest ? best_by_groups(series.points).back().get() : found.last)},
       {"limit", name(explanation.limit)}});
}

Json pair_json(const DevicePair& pair, const Series* first_series) {
  const auto index = [&](const Series* series) {
    return series == nullptr ? Json{} : Json(series - first_series);
  };
  const auto stretch = [&](const Stretch& one) -> Json {
    return {{"from", one.from},
            {"to", one.to},
            {"faster", index(one.leader)},
            {"largest_ratio", value_json(one.most)}};
  };
  const auto crossing = [&](const Crossing& one) -> Json {
    return {{"after", one.after}, {"before", one.before}, {"faster", index(one.new_leader)}};
  };
  Json json{{"first", index(pair.first)},
            {"second", index(pair.second)},
            {"at_equal_workgroups", nullptr},
            {"at_equal_work_items", nullptr}};
  for (const Contrast& contrast : pair.contrasts)
    json[fmt::format("at_equal_{}", name(contrast.launch_count))] = {
        {"interpolated", contrast.interpolated},
        {"ranges", list_json(contrast.stretches, stretch)},
        {"crossings", list_json(contrast.crossings, crossing)}};
  return json;
}

Json series_change_json(const SeriesChange& series) {
  const auto region = [](const Region& one) -> Json {
    return {{"points", one.points},
            {"change", value_json(one.change)},
            {"from", launch_json(one.least)},
            {"to", launch_json(one.most)}};
  };
  const auto latency = [&](Gbps rate) {
    return series.per_wait ? value_json(series.per_wait->real() / rate.value) : Json{};
  };
  const auto knee = [](const MovedKnee& moved) -> Json {
    return {{"base_work_items", moved.base.value}, {"new_work_items", moved.now.value}};
  };
  return joined_json(series_key_json(series.source, series.work),
                     {{"verdict", name(series.verdict)},
                      {"points", series.points},
                      {"base_peak_gbps", series.base_peak.value},
                      {"new_peak_gbps", series.new_peak.value},
                      {"median_change", value_json(series.median_change)},
                      {"worst_point", joined_json(launch_json(series.worst.launch),
                                                  {{"change", value_json(series.worst.change())}})},
                      {"region", optional_json(series.region, region)},
                      {"stray_points", series.strays},
                      {"moved_knee", optional_json(series.knee, knee)},
                      {"base_latency_ns", latency(series.base_peak)},
                      {"new_latency_ns", latency(series.new_peak)}});
}

Json recommendation_json(const Recommendation& found) {
  const auto device = [](const DeviceOutcome& outcome) {
    const auto& [chosen, peak] = outcome;
    return joined_json(
        joined_json(series_key_json(chosen.series->source, chosen.series->work), measured_json(chosen.point)),
        {{"peak_gbps", peak.point.bandwidth.value},
         {"share_of_peak", value_json(outcome.share())},
         {"loss", value_json(Share{1} - outcome.share())}});
  };
  const GroupRule& rule = found.configuration.rule;
  return joined_json(variant_json(found.configuration.variant),
                     {{"workgroup_size", found.configuration.group_size.value},
                      {"rule", name(rule.kind)},
                      {"rule_workgroups", value_json(rule.count)},
                      {"worst_share_of_peak", value_json(found.worst_share)},
                      {"devices", list_json(found.devices, device)},
                      {"not_measured", list_json(found.missing, source_json)},
                      {"scatter", value_json(found.scatter)},
                      {"ties", found.ties},
                      {"from_elements", found.from.value},
                      {"below_elements", value_json(found.below)}});
}

Json member_json(const Member& member) {
  const auto& standing = member.standing;
  return joined_json(source_json(member.source),
                     {{"problems", list_json(member.problems, [](Problem problem) { return name(problem); })},
                      {"peak_gbps", value_json(member.peak)},
                      {"share_of_median", standing ? value_json(standing->of_median) : Json{}},
                      {"worst_work", standing ? work_json(standing->work) : Json{}},
                      {"wrong_points", member.wrong_points},
                      {"failed_points", member.failed_points},
                      {"judgement", name(member.judgement)},
                      {"share_of_pin", value_json(member.share_of_pin)},
                      {"throttled", member.throttled},
                      {"driver", value_json(member.driver)}});
}

Json model_json(const Model& model) {
  const auto spread = [](const Spread& of) -> Json {
    return {{"lowest_gbps", of.lowest.value},
            {"median_gbps", of.median.value},
            {"highest_gbps", of.highest.value},
            {"deviation", value_json(of.deviation)}};
  };
  return {{"device", model.name},
          {"spread", optional_json(model.spread, spread)},
          {"devices", list_json(model.members, member_json)}};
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
  RowList not_ok = list_of(results.rows);
  std::erase_if(not_ok, [](const Row* row) { return row->status == Status::ok; });
  const std::vector<std::string> warnings = unfinished_warnings(results);
  const auto as_is = [](const auto& item) { return Json(item); };

  std::string text = "{\n  \"threshold\": " + json_text(value_json(findings.threshold));
  std::vector<Explanation> explanations;
  std::vector<SizeCurve> by_size;
  for (const DeviceFindings& device : findings.devices) {
    explanations.insert(explanations.end(), device.explanations.begin(), device.explanations.end());
    by_size.insert(by_size.end(), device.size_curves.begin(), device.size_curves.end());
  }
  append_json_list(text, "series", explanations, [&](const auto& one) { return series_json(one, target); });
  append_json_list(text, "size_curves", by_size, size_curve_json);
  append_json_list(text, "comparisons", device_pairs(series),
                   [&](const auto& pair) { return pair_json(pair, series.data()); });
  append_json_list(text, "not_ok", not_ok, [](const Row* row) { return bad_row_json(*row); });
  for (const Study* study : results.studies)
    append_json_list(text, study->file.command, study->json(results.files), as_is);
  append_json_list(text, "warnings", warnings, as_is);
  text += fmt::format(",\n  \"finished\": {},\n  \"floor\": {}\n}}\n", warnings.empty(),
                      json_text(optional_json(floor, floor_json), JsonLayout::one_line));
  return text;
}

std::string comparison_json(const Comparison& comparison) {
  const auto lost = [](const LostPoint& point) {
    return joined_json(bad_row_json(point.row), {{"was_ok", point.was_ok}, {"fails", fails_gate(point)}});
  };
  return json_text({{"verdict", name(comparison.verdict)},
                    {"regression", is_regression(comparison)},
                    {"tolerance", value_json(comparison.gate.tolerance)},
                    {"finished", comparison.gate.new_run == Completion::finished},
                    {"noise_known", comparison.noise_known},
                    {"only_in_base", comparison.only_in_base},
                    {"only_in_new", comparison.only_in_new},
                    {"series", list_json(comparison.series, series_change_json)},
                    {"not_ok", list_json(comparison.lost, lost)},
                    {"baseline_finished", comparison.gate.baseline == Completion::finished},
                    {"compared_points", comparison.compared},
                    {"baseline_points", comparison.baseline_points()},
                    {"replaced", list_json(comparison.replaced, work_json)}}) +
         "\n";
}

std::string advice_json(const Advice& advice, const std::vector<std::string>& warnings) {
  Json recommendations = Json::array();
  Json without = Json::array();
  for (const auto& [job, common] : advice.jobs)
    if (common.empty())
      without.push_back({{"kernel", value_json(job.kernel)}, {"type", value_json(job.type)}});
    else
      recommendations.push_back(joined_json(recommendation_json(common.back()),
                                            {{"ranges", list_json(common, recommendation_json)}}));
  return json_text({{"recommendations", recommendations},
                    {"no_common_launch", without},
                    {"max_groups", value_json(advice.most_groups)},
                    {"warnings", warnings},
                    {"finished", warnings.empty()}}) +
         "\n";
}

std::string fleet_json(const Fleet& fleet, const std::vector<std::string>& unreadable,
                       const std::optional<FloorVerdict>& floor) {
  return json_text({{"tolerance", value_json(fleet.tolerance)},
                    {"findings", list_json(troubled_members(fleet), member_json)},
                    {"unreadable", unreadable},
                    {"models", list_json(fleet.models, model_json)},
                    {"floor", optional_json(floor, floor_json)}}) +
         "\n";
}

}  // namespace clsweep
