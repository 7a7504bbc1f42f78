#include "views/figures/fleet_views.hpp"
#include "views/json/analysis_json.hpp"
#include "views/json/json_values.hpp"

namespace clsweep {
namespace {

Json variant_json(const WorkKey& key) {
  Json json;
  for (const SweepAxis& axis : sweep_axes())
    if (axis.word != nullptr)
      json[std::string{axis.name}] = axis_json(axis, key);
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
         {"loss", value_json(Share{1} - outcome.share())},
         {"may_lose_more", outcome.may_lose_more()},
         {"flags", flag_names(chosen.point.flags)},
         {"conditional", outcome.is_conditional()},
         {"condition", value_json(outcome.condition())},
         {"seconds_per_call", value_json(chosen.call_time())},
         {"peak", joined_json(work_json(peak.series->work), measured_json(peak.point))}});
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
                      {"below_elements", value_json(found.below)},
                      {"endorsement", name(found.endorsement)},
                      {"own_variants", found.own_variants},
                      {"more_groups_may_help", found.more_groups_may_help}});
}

Json member_json(const Member& member) {
  const auto& worst = member.worst;
  return joined_json(source_json(member.source),
                     {{"problems", names_json(member.problems)},
                      {"peak_gbps", value_json(member.peak)},
                      {"share_of_median", worst ? value_json(worst->of_median) : Json{}},
                      {"worst_work", worst ? work_json(worst->work) : Json{}},
                      {"wrong_points", member.wrong_points},
                      {"failed_points", member.failed_points},
                      {"judgement", name(member.judgement)},
                      {"share_of_pin", value_json(member.share_of_pin)},
                      {"throttled", member.throttled},
                      {"driver", value_json(member.driver)},
                      {"suspect_driver", member.suspect_driver},
                      {"not_judged", list_json(member.unjudged, work_json)}});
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
          {"devices", list_json(model.members, member_json)},
          {"share_of_pin", value_json(model.share_of_pin)},
          {"usual_driver", value_json(model.usual_driver)},
          {"suspect_median", model.suspect_median},
          {"too_scattered", model.too_scattered}};
}

}  // namespace

Json floor_json(const FloorVerdict& verdict) {
  const auto check = [](const FloorCheck& one) {
    return joined_json(source_json(one.source), {{"kernel", value_json(one.kernel.kernel)},
                                                 {"status", name(one.status())},
                                                 {"best_gbps", value_json(one.best)},
                                                 {"share_of_pin", value_json(one.share_of_pin)},
                                                 {"reason", value_json(floor_reason(one))},
                                                 {"cause", value_json(one.cause)},
                                                 {"failed_points", one.failed_points},
                                                 {"launch", value_json(one.kernel.own.form)}});
  };
  return {{"min_gbps", value_json(verdict.floor.rate)},
          {"min_share", value_json(verdict.floor.share_of_pin)},
          {"status", name(verdict.status)},
          {"checks", list_json(verdict.checks, check)}};
}

std::string comparison_json(const Comparison& comparison) {
  const auto lost = [](const LostPoint& point) {
    return joined_json(bad_row_json(point.row), {{"was_ok", point.was_ok}, {"fails", fails_gate(point)}});
  };
  const auto change = [](const auto& pair) -> Json { return {{"base", pair.first}, {"new", pair.second}}; };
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
                    {"replaced", list_json(comparison.replaced, work_json)},
                    {"changed_drivers", list_json(comparison.changed_drivers, change)},
                    {"changed_models", list_json(comparison.changed_models, change)},
                    {"throttled_points", comparison.throttled},
                    {"covers_too_little", comparison.covers_too_little()}}) +
         "\n";
}

std::string advice_json(const Advice& advice, const std::vector<std::string>& warnings) {
  Json recommendations = Json::array();
  Json without = Json::array();
  for (const auto& [job, common, devices] : advice.jobs)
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
