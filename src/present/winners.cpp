#include "present/winners.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/json_text.hpp"
#include "present/summary.hpp"

namespace clsweep::present {
namespace {

using Json = nlohmann::ordered_json;

struct WinnerPair {
  const Row& fastest;
  const Row& leanest;
};

// A search writes its `leanest` row after its `fastest` one and before the device's next search.
std::vector<WinnerPair> winner_pairs(const std::vector<Row>& rows) {
  std::vector<WinnerPair> pairs;
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (!row->flags.has(Flag::fastest))
      continue;
    const auto leanest = std::find_if(row, rows.end(), [&](const Row& later) {
      return later.source == row->source && later.flags.has(Flag::leanest);
    });
    if (leanest != rows.end())
      pairs.push_back({*row, *leanest});
  }
  return pairs;
}

std::vector<std::string> winner_cells(const Row& row, Flag title) {
  const WorkKey& work = row.work;
  return {work.kernel + " " + work.type,
          std::string{name(title)},
          gbps_text(*row.bandwidth),
          row.pin ? percent_text(Share{*row.bandwidth / *row.pin}) : "",
          with_commas(row.groups->value),
          std::to_string(row.group_size->value),
          std::to_string(work.width->value),
          std::to_string(work.unroll->value),
          work.layout,
          work.hints};
}

Json winner_json(const Row& row) {
  return {{"width", row.work.width->value},
          {"unroll", row.work.unroll->value},
          {"layout", row.work.layout},
          {"hints", row.work.hints},
          {"workgroups", row.groups->value},
          {"workgroup_size", row.group_size->value},
          {"work_items", row.work_items.value},
          {"bandwidth_gbps", row.bandwidth->value},
          {"bandwidth_low_gbps", row.interval ? Json(row.interval->low.value) : Json()},
          {"bandwidth_high_gbps", row.interval ? Json(row.interval->high.value) : Json()},
          {"flags", flag_names(row.flags)},
          {"note", row.note}};
}

}  // namespace

std::string winners_text(const std::vector<Row>& rows, Share threshold) {
  const auto pairs = winner_pairs(rows);
  std::string text;
  for (const DeviceSummary& device : summarize(rows, threshold)) {
    Table table{.headings = {{"Kernel", Align::left},
                             {"Launch", Align::left},
                             {"GB/s"},
                             {"Of pin"},
                             {"Groups"},
                             {"Size"},
                             {"Width"},
                             {"Unroll"},
                             {"Layout", Align::left},
                             {"Hints", Align::left}}};
    std::string sentences;
    for (const auto& [fastest, leanest] : pairs) {
      if (fastest.source != device.source)
        continue;
      table.rows.push_back(winner_cells(fastest, Flag::fastest));
      table.rows.push_back(winner_cells(leanest, Flag::leanest));
      sentences += wrapped(fmt::format("{} {} on {} arrays: {} of {} will reach {} of the fastest launch.",
                                       fastest.work.kernel, fastest.work.type, describe(*fastest.work.array),
                                       counted(leanest.groups->value, "workgroup"), leanest.group_size->value,
                                       percent_text(Share{*leanest.bandwidth / *fastest.bandwidth})),
                           "- ");
    }
    for (const std::string& caution : device.cautions)
      sentences += wrapped(caution, "! ");
    text += fmt::format("{}{}\n\n{}\n{}", text.empty() ? "" : "\n", printable(device.title),
                        table.rows.empty() ? "No launch gave a result.\n" : table_text(table), sentences);
  }
  return text;
}

std::string winners_json(const std::vector<Row>& rows, Share threshold) {
  Json results = Json::array();
  for (const auto& [fastest, leanest] : winner_pairs(rows))
    results.push_back({{"host", fastest.source.host},
                       {"device", fastest.source.device},
                       {"device_id", fastest.source.device_id},
                       {"kernel", fastest.work.kernel},
                       {"type", fastest.work.type},
                       {"array_bytes", fastest.work.array->value},
                       {"pin_gbps", fastest.pin ? Json(fastest.pin->value) : Json()},
                       {"fastest", winner_json(fastest)},
                       {"leanest", winner_json(leanest)}});
  return json_text({{"threshold_percent", threshold.value * 100}, {"results", results}}) + "\n";
}

}  // namespace clsweep::present
