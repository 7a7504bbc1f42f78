#include "present/analysis_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "analyze/contrast.hpp"
#include "core/json_text.hpp"

namespace clsweep::present {
namespace {

using Json = nlohmann::ordered_json;

Json value_json(const std::string& text) {
  return text.empty() ? Json{} : Json(text);
}
Json value_json(double number) {
  return std::round(number * 1e6) / 1e6;
}
Json value_json(Gbps bandwidth) {
  return bandwidth.value;
}
Json value_json(Share share) {
  return value_json(share.value);
}
template <class Tag>
Json value_json(Quantity<Tag, std::uint64_t> count) {
  return count.value;
}
template <Named E>
Json value_json(E value) {
  return name(value);
}
template <class T>
Json value_json(const std::optional<T>& value) {
  return value ? value_json(*value) : Json{};
}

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

Json source_json(const DeviceKey& key) {
  return {{"host", value_json(key.host)}, {"device", key.device}, {"device_id", value_json(key.device_id)}};
}

Json variant_json(const WorkKey& key) {
  return {{"kernel", value_json(key.kernel)}, {"type", value_json(key.type)},
          {"width", value_json(key.width)},   {"unroll", value_json(key.unroll)},
          {"layout", value_json(key.layout)}, {"hints", value_json(key.hints)}};
}

Json work_json(const WorkKey& key) {
  return joined_json(variant_json(key),
                     {{"method", value_json(key.method)}, {"array_bytes", value_json(key.array)}});
}

Json series_key_json(const DeviceKey& source, const WorkKey& work) {
  return joined_json(source_json(source), work_json(work));
}

Json launch_json(const analyze::Launch& launch) {
  return {{"workgroups", value_json(launch.groups)},
          {"workgroup_size", value_json(launch.group_size)},
          {"work_items", launch.work_items.value}};
}

Json measured_json(const analyze::Measured& point) {
  return joined_json(launch_json(point.launch), {{"bandwidth_gbps", point.bandwidth.value}});
}

Json bad_row_json(const Row& row) {
  return joined_json(joined_json(series_key_json(row.source, row.work), launch_json(analyze::launch_of(row))),
                     {{"status", name(row.status)}, {"note", value_json(row.note)}});
}

Json need_json(const analyze::Series& series, Gbps level) {
  const auto need = analyze::need_for(series, level);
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

Json cliff_json(const analyze::Cliff& cliff) {
  return joined_json(measured_json(cliff.after),
                     {{"loss", value_json(cliff.loss)}, {"before", measured_json(cliff.before)}});
}

Json size_knee_json(const analyze::SizeKnee& size) {
  return {{"workgroup_size", size.size.value},
          {"peak_gbps", size.peak.value},
          {"knee", optional_json(size.knee, measured_json)}};
}

Json agreement_json(const analyze::Agreement& agreement) {
  return {{"counts", agreement.counts},
          {"median_spread", value_json(agreement.median_spread)},
          {"worst_spread", value_json(agreement.worst_spread)}};
}

Json little_json(const analyze::LittlesLaw& law) {
  return {{"gbps_per_work_item", value_json(law.per_work_item.value)},
          {"bytes_per_work_item", law.per_round.value},
          {"latency_ns", value_json(law.latency.count() * 1e9)},
          {"bytes_in_flight", law.in_flight.value}};
}

Json series_json(const analyze::Series& series, Share threshold, std::optional<Gbps> target) {
  const analyze::Saturation found = analyze::saturation_of(series, threshold);
  const auto& fewest = found.knee.fewest_groups;
  Json flags = Json::array();
  for (const Flag flag : values_of<Flag>())
    if (analyze::has_flag(series, flag))
      flags.push_back(name(flag));
  const auto milestone = [&](Share share) {
    return joined_json({{"share", share.value}}, need_json(series, found.peak.bandwidth * share.value));
  };
  return joined_json(
      series_key_json(series.source, series.work),
      {{"compute_units", value_json(series.compute_units)},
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
       {"needs", list_json(analyze::milestones, milestone)},
       {"target", optional_json(target, [&](Gbps level) { return need_json(series, level); })}});
}

Json duel_json(const analyze::Duel& duel, const analyze::Series* first_series) {
  const auto index = [&](analyze::Leader leader) {
    const analyze::Series* series = leader == analyze::Leader::first ? duel.first : duel.second;
    return leader == analyze::Leader::neither ? Json{} : Json(series - first_series);
  };
  const auto stretch = [&](const analyze::Stretch& one) -> Json {
    return {{"from", one.from},
            {"to", one.to},
            {"faster", index(one.leader)},
            {"largest_ratio", value_json(one.most)}};
  };
  const auto crossing = [&](const analyze::Crossing& one) -> Json {
    return {{"after", one.after}, {"before", one.before}, {"faster", index(one.new_leader)}};
  };
  Json json{{"first", index(analyze::Leader::first)},
            {"second", index(analyze::Leader::second)},
            {"at_equal_workgroups", nullptr},
            {"at_equal_work_items", nullptr}};
  for (const analyze::Race& race : duel.races)
    json[fmt::format("at_equal_{}", name(race.footing))] = {
        {"interpolated", race.interpolated},
        {"ranges", list_json(race.stretches, stretch)},
        {"crossings", list_json(race.crossings, crossing)}};
  return json;
}

Json series_change_json(const analyze::SeriesChange& series) {
  const auto region = [](const analyze::Region& one) -> Json {
    return {{"points", one.points},
            {"change", value_json(one.change)},
            {"from", launch_json(one.least)},
            {"to", launch_json(one.most)}};
  };
  const auto knee = [](const analyze::MovedKnee& moved) -> Json {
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
                      {"moved_knee", optional_json(series.knee, knee)}});
}

Json recommendation_json(const analyze::Recommendation& found) {
  const auto device = [](const analyze::DeviceOutcome& outcome) {
    const auto& [chosen, peak] = outcome;
    return joined_json(
        joined_json(series_key_json(chosen.series->source, chosen.series->work), measured_json(chosen.point)),
        {{"peak_gbps", peak.point.bandwidth.value},
         {"share_of_peak", value_json(outcome.share())},
         {"loss", value_json(Share{1} - outcome.share())}});
  };
  const auto& [rule, variant, group_size] = found.configuration;
  return joined_json(variant_json(variant), {{"workgroup_size", group_size.value},
                                             {"rule", name(rule.kind)},
                                             {"rule_workgroups", value_json(rule.count)},
                                             {"worst_share_of_peak", value_json(found.worst_share)},
                                             {"devices", list_json(found.devices, device)},
                                             {"not_measured", list_json(found.missing, source_json)}});
}

Json member_json(const analyze::Member& member) {
  const auto& standing = member.standing;
  return joined_json(
      source_json(member.source),
      {{"problems", list_json(member.problems, [](analyze::Problem problem) { return name(problem); })},
       {"peak_gbps", value_json(member.peak)},
       {"share_of_median", standing ? value_json(standing->of_median) : Json{}},
       {"worst_work", standing ? work_json(standing->work) : Json{}},
       {"wrong_points", member.wrong_points},
       {"failed_points", member.failed_points}});
}

Json model_json(const analyze::Model& model) {
  const auto spread = [](const analyze::Spread& of) -> Json {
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

std::string analysis_json(std::span<const Row> rows, Share threshold, std::optional<Gbps> target) {
  const std::vector<analyze::Series> series = analyze::group_series(rows);
  std::vector<const Row*> not_ok;
  for (const Row& row : rows)
    if (row.status != Status::ok)
      not_ok.push_back(&row);
  std::string text = "{\n  \"threshold\": " + json_text(value_json(threshold));
  append_json_list(text, "series", series,
                   [&](const auto& one) { return series_json(one, threshold, target); });
  append_json_list(text, "comparisons", analyze::duels_of(series),
                   [&](const auto& duel) { return duel_json(duel, series.data()); });
  append_json_list(text, "not_ok", not_ok, [](const Row* row) { return bad_row_json(*row); });
  text += "\n}\n";
  return text;
}

std::string comparison_json(const analyze::Comparison& comparison) {
  const auto lost = [](const analyze::LostPoint& point) {
    return joined_json(bad_row_json(point.row),
                       {{"was_ok", point.was_ok}, {"fails", analyze::fails_gate(point)}});
  };
  return json_text({{"verdict", name(comparison.verdict)},
                    {"regression", analyze::is_regression(comparison)},
                    {"tolerance", value_json(comparison.tolerance)},
                    {"finished", comparison.completion == analyze::Completion::finished},
                    {"noise_known", comparison.noise_known},
                    {"only_in_base", comparison.only_in_base},
                    {"only_in_new", comparison.only_in_new},
                    {"series", list_json(comparison.series, series_change_json)},
                    {"not_ok", list_json(comparison.lost, lost)}}) +
         "\n";
}

std::string advice_json(const analyze::Advice& advice) {
  const auto job = [](const WorkKey& key) -> Json {
    return {{"kernel", value_json(key.kernel)}, {"type", value_json(key.type)}};
  };
  return json_text({{"recommendations", list_json(advice.recommendations, recommendation_json)},
                    {"no_common_launch", list_json(advice.without_common_launch, job)}}) +
         "\n";
}

std::string fleet_json(const analyze::Fleet& fleet, const std::vector<std::string>& unreadable) {
  return json_text({{"tolerance", value_json(fleet.tolerance)},
                    {"findings", list_json(analyze::troubled_members(fleet), member_json)},
                    {"unreadable", unreadable},
                    {"models", list_json(fleet.models, model_json)}}) +
         "\n";
}

}  // namespace clsweep::present
