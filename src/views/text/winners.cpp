#include <algorithm>
#include <cctype>
#include <functional>
#include <iterator>

#include <fmt/format.h>

#include "views/json/json_values.hpp"
#include "views/text/diagnosis.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

struct Winners {
  const SearchWinners* found;
  const Row* fastest;
  const Row* leanest;
};

// In the order in which they were searched.
std::vector<Winners> winners_in(std::span<const DeviceFindings> devices) {
  std::vector<Winners> all;
  for (const DeviceFindings& device : devices)
    for (const SearchWinners& best : device.tuned)
      all.push_back(
          {&best, &device.row_of(best.fastest, Flag::fastest), &device.row_of(best.leanest, Flag::leanest)});
  std::ranges::sort(all, {}, &Winners::fastest);
  return all;
}

// The axes along which a search moves.
std::vector<SweepAxis> searched_axes() {
  std::vector<SweepAxis> axes;
  std::ranges::copy_if(sweep_axes(), std::back_inserter(axes),
                       [](const SweepAxis& axis) { return axis.parse != nullptr && axis.name != "type"; });
  return axes;
}

TitledRow winner_cells(const Pick& pick, Flag title) {
  const WorkKey& work = pick.series->work;
  TitledRow cells{{"Kernel", kernel_text(work) + " " + work.type, Align::left},
                  {"Launch", name(title), Align::left},
                  {"GB/s", pick.point.bandwidth},
                  {"Of pin", pick.pin_share()},
                  {"Groups", pick.point.launch.groups},
                  {"Size", group_text(pick.point.launch)}};
  for (const SweepAxis& axis : searched_axes()) {
    const bool applies = !(work.own.form && axis.scope == KernelScope::streams) &&
                         (axis.name != "finish" || is_finished(work)) &&
                         (axis.scope != KernelScope::readers || has_stride_or_offset(work));
    cells.push_back({std::string{axis.name}, applies ? axis.text(work) : "",
                     axis.is_number() ? Align::right : Align::left});
    cells.back().title[0] = static_cast<char>(std::toupper(axis.name[0]));
  }
  return cells;
}

// Calls get a row for each length.
TitledRow length_cells(const Winners& winners, Share threshold) {
  const Row& row = *winners.fastest;
  const WorkKey& variant = row.work();
  const auto is_shown = [](const SweepAxis& axis) { return axis.parse != nullptr && axis.name != "finish"; };
  return {{"Kernel", variant.kernel, Align::left},
          {"Elements", elements_in(*variant.array, from_word<ElementType>(variant.type))},
          {"A call", row.detail->seconds_per_launch},
          {"GB/s", row.bandwidth},
          {"Finish", variant.finish, Align::left},
          {"Groups", row.launch.groups},
          {"Size", group_text(row.launch)},
          {"Groups\nfor " + percent_text(threshold), winners.leanest->launch.groups},
          {"Variant", label_of(variant, is_shown), Align::left}};
}

Json tried_json(const WorkKey& work, const Launch& launch, Gbps bandwidth) {
  Json json;
  for (const SweepAxis& axis : searched_axes())
    json[std::string{axis.name}] = axis.is_number() ? axis_json(axis, work) : Json(axis.text(work));
  return joined_json(json, measured_json({launch, bandwidth}));
}

Json winner_json(const Row& row) {
  return joined_json(tried_json(row.work(), row.launch, *row.bandwidth),
                     {{"bandwidth_low_gbps", row.interval ? Json(row.interval->low.value) : Json()},
                      {"bandwidth_high_gbps", row.interval ? Json(row.interval->high.value) : Json()},
                      {"seconds_per_launch", value_json(row.detail->seconds_per_launch)},
                      {"yardstick_kernel", value_json(row.detail->yardstick.kernel)},
                      {"yardstick_gbps", value_json(row.detail->yardstick.bandwidth)},
                      {"flags", flag_names(row.flags)},
                      {"note", row.note()}});
}

// What the owner of a kernel came for. With a window, its time is not that of the whole array.
std::string answer_sentence(const Row& best) {
  const auto& [kernel, yardstick] = best.detail->yardstick;
  const auto& time = best.detail->seconds_per_launch;
  const std::string& macros = best.work().hints;
  return fmt::format(
      "{}: launch {}{}. It {}gives {} GB/s, {} of what our own tuned {} gets here ({} GB/s), whose mix of "
      "reads and writes is the nearest.",
      kernel_text(best.work()), launch_text(best.launch), macros.empty() ? "" : " with " + macros,
      time && best.work().method == name(Method::full) ? fmt::format("takes {} and ", describe(*time)) : "",
      gbps_text(*best.bandwidth), percent_text(Share{*best.bandwidth / *yardstick}), kernel,
      gbps_text(*yardstick));
}

std::string leanness_text(const SearchWinners& best, Share threshold, const Labels& labels) {
  const WorkKey& work = best.fastest.series->work;
  const Measured& leanest = best.leanest.point;
  std::string text = wrapped(
      fmt::format("{} on {} arrays: {} of {} will reach {} of the fastest launch.",
                  work_text(kernel_and_type(work)), describe(*work.array),
                  counted(leanest.launch.groups->value, "workgroup"), leanest.launch.group_size->value,
                  percent_text(Share{leanest.bandwidth / best.fastest.point.bandwidth})),
      "- ");
  if (const auto& fewest = best.fewest_work_items;
      fewest && fewest->point.launch.work_items < leanest.launch.work_items)
    text += wrapped(
        fmt::format("Those are the fewest groups. The fewest work-items that reached {} are {}: {}, as {}.",
                    percent_text(threshold), with_commas(fewest->point.launch.work_items.value),
                    launch_text(fewest->point.launch), labels.work(fewest->series->work)),
        "  ");
  return text;
}

// The sentence before it has the ceiling.
std::string diagnosis_text(const WinnerDiagnoses& diagnoses, const Row& best) {
  const auto found = diagnoses.find({best.source(), best.work()});
  if (found == diagnoses.end())
    return "";
  DiagnosisWords words = diagnosis_words(found->second.diagnosis, found->second.used, FasterLaunch::none);
  words.standing.clear();
  return words.cause.empty() ? "" : wrapped(words.all(), "  ");
}

Json access_json(const AccessCount& access) {
  return {{"file", access.file},
          {"line", value_json(access.line)},
          {"source", access.source},
          {"kind", name(access.kind.value())},
          {"requests", value_json(access.requests)},
          {"sectors_per_request", value_json(access.sectors_per_request)},
          {"bytes", value_json(access.bytes)},
          {"array", access.array}};
}

// Under the names of the columns of a program's files.
Json diagnosed_json(const WinnerDiagnoses& diagnoses, const Row& best) {
  const auto known = diagnoses.find({best.source(), best.work()});
  if (known == diagnoses.end())
    return {};
  const Diagnosis& found = known->second.diagnosis;
  const auto named = [](const auto& choice) { return choice ? Json(name(*choice)) : Json{}; };
  return {{"limit", named(found.limit)},
          {"bytes", known->second.used.value},
          {"fetched_bytes", value_json(found.fetched)},
          {"effective_gbps", value_json(found.effective)},
          {"ceiling_gbps", value_json(found.ceiling)},
          {"ceiling_kernel", value_json(found.ceiling_kernel)},
          {"most_gain", value_json(found.most_gain)},
          {"blamed_file", value_json(found.blamed_file)},
          {"blamed_line", value_json(found.blamed_line)},
          {"blamed_kind", named(found.blamed_kind)},
          {"blamed_array", value_json(found.blamed_array)},
          {"remedy", named(found.remedy)},
          {"pattern_gbps", value_json(found.pattern)},
          {"accesses", list_json(known->second.accesses, access_json)}};
}

std::string device_winners_text(const WinnerDiagnoses& diagnoses, const DeviceSummary& summary) {
  const DeviceFindings& device = summary.device;
  const bool by_calls = !call_method(device.rows.front()->work()).empty();
  const Labels labels{device.series};
  Table table;
  std::string sentences;
  for (const Winners& winners : winners_in({&device, 1})) {
    const SearchWinners& best = *winners.found;
    table.add(by_calls ? length_cells(winners, device.threshold) : winner_cells(best.fastest, Flag::fastest));
    if (winners.fastest->detail->yardstick.bandwidth)
      sentences +=
          wrapped(answer_sentence(*winners.fastest), "- ") + diagnosis_text(diagnoses, *winners.fastest);
    if (by_calls || best.fastest.series->varies_only_shape())
      continue;
    table.add(winner_cells(best.leanest, Flag::leanest));
    sentences += leanness_text(best, device.threshold, labels);
  }
  return fmt::format("{}\n\n{}\n{}{}{}", printable(summary.title),
                     !table.rows.empty()                         ? table_text(table)
                     : device.counts.flagged[Flag::unproven] > 0 ? "No launch can be advised.\n"
                                                                 : "No launch gave a result.\n",
                     sentences, bullets_text(timing_sentences(device.timing, device.counts)),
                     warnings_text(summary.all_cautions()));
}

Json search_json(const WinnerDiagnoses& diagnoses, const Winners& winners) {
  const Row& fastest = *winners.fastest;
  const auto& fewest = winners.found->fewest_work_items;
  return {{"host", fastest.source().host},
          {"device", fastest.source().device},
          {"device_id", fastest.source().device_id},
          {"kernel", fastest.work().kernel},
          {"type", fastest.work().type},
          {"array_bytes", value_json(fastest.work().array)},
          {"pin_gbps", value_json(fastest.series->pin)},
          {"fastest", winner_json(fastest)},
          {"leanest", winner_json(*winners.leanest)},
          {"fewest_work_items",
           fewest ? tried_json(fewest->series->work, fewest->point.launch, fewest->point.bandwidth) : Json{}},
          {"method", fastest.work().method},
          {"diagnosis", diagnosed_json(diagnoses, fastest)}};
}

}  // namespace

std::string winners_text(std::span<const Row> rows, Share threshold, const WinnerDiagnoses& diagnoses) {
  const Findings findings{list_of(rows), threshold};
  return join(texts_of(summarize(findings), std::bind_front(device_winners_text, std::cref(diagnoses))),
              "\n");
}

std::string winners_json(std::span<const Row> rows, Share threshold, const WinnerDiagnoses& diagnoses) {
  const Findings findings{list_of(rows), threshold};
  return json_text({{"threshold_percent", threshold.value * 100},
                    {"results", list_json(winners_in(findings.devices),
                                          std::bind_front(search_json, std::cref(diagnoses)))}}) +
         "\n";
}

}  // namespace clsweep
