#include <algorithm>
#include <cctype>
#include <iterator>

#include <fmt/format.h>

#include "analysis/findings/fewest_work_items.hpp"
#include "views/json/json_values.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

struct WinnerPair {
  const Row& fastest;
  const Row& leanest;
};

// A search writes its `leanest` row after its `fastest` one and before the device's next search.
std::vector<WinnerPair> winner_pairs(std::span<const Row> rows) {
  std::vector<WinnerPair> pairs;
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (!row->flags.has(Flag::fastest))
      continue;
    const auto leanest = std::find_if(row, rows.end(), [&](const Row& later) {
      return later.source() == row->source() && later.flags.has(Flag::leanest);
    });
    if (leanest != rows.end())
      pairs.push_back({*row, *leanest});
  }
  return pairs;
}

std::optional<Pick> fewest_for(const Findings& findings, const Row& fastest) {
  return fewest_work_items(findings.series, fastest.source(), fastest.work(),
                           *fastest.bandwidth * findings.threshold.value);
}

// The axes along which a search moves.
std::vector<SweepAxis> searched_axes() {
  std::vector<SweepAxis> axes;
  std::ranges::copy_if(sweep_axes(), std::back_inserter(axes),
                       [](const SweepAxis& axis) { return axis.parse != nullptr && axis.name != "type"; });
  return axes;
}

std::vector<Heading> winner_headings() {
  std::vector<Heading> headings{
      {"Kernel", Align::left}, {"Launch", Align::left}, {"GB/s"}, {"Of pin"}, {"Groups"}, {"Size"}};
  for (const SweepAxis& axis : searched_axes()) {
    headings.push_back({std::string{axis.name}, axis.is_number() ? Align::right : Align::left});
    headings.back().title[0] = static_cast<char>(std::toupper(axis.name[0]));
  }
  return headings;
}

std::vector<std::string> winner_cells(const Row& row, Flag title) {
  const std::optional<Gbps>& pin = row.series->pin;
  std::vector<std::string> cells{row.work().kernel + " " + row.work().type,
                                 std::string{name(title)},
                                 gbps_text(*row.bandwidth),
                                 pin ? percent_text(Share{*row.bandwidth / *pin}) : "",
                                 with_commas(row.launch.groups->value),
                                 group_text(row.launch)};
  for (const SweepAxis& axis : searched_axes())
    cells.push_back((row.work().own.form && axis.scope == KernelScope::streams) ||
                            (axis.name == "finish" && !is_finished(row.work()))
                        ? ""
                        : axis.text(row.work()));
  return cells;
}

// Calls get a row for each length.
std::vector<Heading> length_headings(Share threshold) {
  return {{"Kernel", Align::left}, {"Elements"}, {"A call"}, {"GB/s"},
          {"Finish", Align::left}, {"Groups"},   {"Size"},   {"Groups\nfor " + percent_text(threshold)},
          {"Variant", Align::left}};
}

std::vector<std::string> length_cells(const WinnerPair& winners) {
  const Row& row = winners.fastest;
  const WorkKey& variant = row.work();
  return {variant.kernel,
          with_commas(elements_in(*variant.array, from_word<ElementType>(variant.type)).value),
          describe(row.detail->seconds_per_launch.value_or(Seconds{})),
          gbps_text(*row.bandwidth),
          variant.finish,
          with_commas(row.launch.groups->value),
          group_text(row.launch),
          with_commas(winners.leanest.launch.groups->value),
          label_of(variant,
                   [](const SweepAxis& axis) { return axis.parse != nullptr && axis.name != "finish"; })};
}

Json tried_json(const WorkKey& work, const Launch& launch, Gbps bandwidth) {
  Json json;
  for (const SweepAxis& axis : searched_axes())
    json[std::string{axis.name}] = axis.is_number() ? axis_json(axis, work) : Json(axis.text(work));
  json.update(launch_json(launch));
  json["bandwidth_gbps"] = bandwidth.value;
  return json;
}

Json winner_json(const Row& row) {
  Json json = tried_json(row.work(), row.launch, *row.bandwidth);
  json.update({{"bandwidth_low_gbps", row.interval ? Json(row.interval->low.value) : Json()},
               {"bandwidth_high_gbps", row.interval ? Json(row.interval->high.value) : Json()},
               {"seconds_per_launch",
                row.detail->seconds_per_launch ? Json(row.detail->seconds_per_launch->count()) : Json()},
               {"yardstick_kernel", value_json(row.detail->yardstick.kernel)},
               {"yardstick_gbps", value_json(row.detail->yardstick.bandwidth)},
               {"flags", flag_names(row.flags)},
               {"note", row.note()}});
  return json;
}

// What the owner of a kernel came for. With a window, its time is not that of the whole array.
std::string answer_sentence(const Row& best) {
  const auto& [kernel, yardstick] = best.detail->yardstick;
  const auto& time = best.detail->seconds_per_launch;
  const std::string& macros = best.work().hints;
  return fmt::format(
      "{}: launch {}{}. It {}gives {} GB/s, {} of what our own tuned {} gets here ({} GB/s), whose mix of "
      "reads and writes is the nearest.",
      best.work().kernel, launch_text(best.launch), macros.empty() ? "" : " with " + macros,
      time && best.work().method == name(Method::full) ? fmt::format("takes {} and ", describe(*time)) : "",
      gbps_text(*best.bandwidth), percent_text(Share{*best.bandwidth / *yardstick}), kernel,
      gbps_text(*yardstick));
}

}  // namespace

std::string winners_text(std::span<const Row> rows, Share threshold) {
  const auto pairs = winner_pairs(rows);
  std::string text;
  const Findings findings{list_of(rows), threshold};
  for (const DeviceSummary& device : summarize(findings)) {
    const bool by_calls = !call_method(device.device.rows.front()->work()).empty();
    Table table{.headings = by_calls ? length_headings(threshold) : winner_headings()};
    std::string sentences;
    for (const auto& [fastest, leanest] : pairs) {
      if (fastest.source() != device.device.source())
        continue;
      table.rows.push_back(by_calls ? length_cells({fastest, leanest})
                                    : winner_cells(fastest, Flag::fastest));
      if (fastest.detail->yardstick.bandwidth)
        sentences += wrapped(answer_sentence(fastest), "- ");
      if (by_calls || fastest.work().own.form == LaunchForm::each)
        continue;
      table.rows.push_back(winner_cells(leanest, Flag::leanest));
      sentences += wrapped(
          fmt::format("{} {} on {} arrays: {} of {} will reach {} of the fastest launch.",
                      fastest.work().kernel, fastest.work().type, describe(*fastest.work().array),
                      counted(leanest.launch.groups->value, "workgroup"), leanest.launch.group_size->value,
                      percent_text(Share{*leanest.bandwidth / *fastest.bandwidth})),
          "- ");
      if (const auto fewest = fewest_for(findings, fastest);
          fewest && fewest->point.launch.work_items < leanest.launch.work_items)
        sentences +=
            wrapped(fmt::format("Those are the fewest groups. The fewest work-items that reached {} "
                                "are {}: {}, as {}.",
                                percent_text(threshold), with_commas(fewest->point.launch.work_items.value),
                                launch_text(fewest->point.launch),
                                Labels{device.device.series}.work(fewest->series->work)),
                    "  ");
    }
    for (const std::string& sentence : timing_sentences(device.device.series))
      sentences += wrapped(sentence, "- ");
    sentences += warnings_text(device.cautions);
    text += fmt::format("{}{}\n\n{}\n{}", text.empty() ? "" : "\n", printable(device.title),
                        table.rows.empty() ? "No launch gave a result.\n" : table_text(table), sentences);
  }
  return text;
}

std::string winners_json(std::span<const Row> rows, Share threshold) {
  const Findings findings{list_of(rows), threshold};
  const auto fewest_json = [&](const Row& fastest) {
    const auto fewest = fewest_for(findings, fastest);
    return fewest ? tried_json(fewest->series->work, fewest->point.launch, fewest->point.bandwidth) : Json{};
  };
  Json results = Json::array();
  for (const auto& [fastest, leanest] : winner_pairs(rows))
    results.push_back({{"host", fastest.source().host},
                       {"device", fastest.source().device},
                       {"device_id", fastest.source().device_id},
                       {"kernel", fastest.work().kernel},
                       {"type", fastest.work().type},
                       {"array_bytes", fastest.work().array->value},
                       {"pin_gbps", fastest.series->pin ? Json(fastest.series->pin->value) : Json()},
                       {"fastest", winner_json(fastest)},
                       {"leanest", winner_json(leanest)},
                       {"fewest_work_items", fewest_json(fastest)},
                       {"method", fastest.work().method}});
  return json_text({{"threshold_percent", threshold.value * 100}, {"results", results}}) + "\n";
}

}  // namespace clsweep
