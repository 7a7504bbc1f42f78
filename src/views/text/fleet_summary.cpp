#include <fmt/format.h>

#include "views/figures/fleet_views.hpp"
#include "views/text/labels.hpp"

namespace clsweep {
namespace {

std::string problem_text(const Member& member, Problem problem) {
  if (problem == Problem::unfinished)
    return "unfinished run";
  if (problem == Problem::wrong)
    return "wrong results at " + counted(member.wrong_points, "point");
  if (problem == Problem::failed)
    return member.failed_points > 0 ? "errors at " + counted(member.failed_points, "point")
                                    : "no point measured";
  const Standing& standing = member.standing.value();
  const Labels labels{{}, std::span{&standing.work, 1}};
  return fmt::format("slow by {} on {}", percent_text(Share{1} - standing.of_median),
                     labels.work(standing.work));
}

}  // namespace

std::string member_place(const DeviceKey& source) {
  const std::string place{trimmed(source.host + " " + source.device_id)};
  return place.empty() ? source.device : place;
}

Table fleet_models_table(const Fleet& fleet) {
  Table table{.headings = {{"model", Align::left},
                           {"devices"},
                           {"lowest\npeak GB/s"},
                           {"median\npeak GB/s"},
                           {"highest\npeak GB/s"},
                           {"typical\nspread"},
                           {"median share\nof pin"}}};
  for (const Model& model : fleet.models) {
    auto& row =
        table.rows.emplace_back(std::vector<std::string>{model.name, with_commas(model.members.size())});
    if (const auto& spread = model.spread)
      row.insert(row.end(), {gbps_text(spread->lowest), gbps_text(spread->median), gbps_text(spread->highest),
                             model.members.size() > 1 ? percent_text(spread->deviation) : "",
                             model.share_of_pin ? percent_text(*model.share_of_pin) : ""});
  }
  return table;
}

Table fleet_problems_table(const Fleet& fleet) {
  Table table{.headings = {{"host", Align::left},
                           {"device id", Align::left},
                           {"model", Align::left},
                           {"peak GB/s"},
                           {"problem", Align::left}}};
  for (const Member& member : troubled_members(fleet)) {
    const auto problems = texts_of(member.problems, std::bind_front(problem_text, member));
    table.rows.push_back({member.source.host, member.source.device_id, member.source.device,
                          member.peak ? gbps_text(*member.peak) : "", join(problems, "; ")});
  }
  return table;
}

std::vector<std::string> fleet_sentences(const Fleet& fleet) {
  std::size_t devices = 0;
  std::vector<std::string> incomparable;
  std::vector<std::string> throttled;
  std::vector<std::string> other_drivers;
  std::vector<std::string> outrun;
  std::vector<std::string> scattered;
  for (const Model& model : fleet.models) {
    devices += model.members.size();
    for (const Member& member : model.members) {
      if (member.judgement == Judgement::incomparable && member.problems.empty())
        incomparable.push_back(member_place(member.source));
      if (member.throttled)
        throttled.push_back(member_place(member.source));
      if (std::ranges::count(member.problems, Problem::slow) > 0 && member.driver != model.usual_driver)
        other_drivers.push_back(fmt::format("{} has {} where most have {}", member_place(member.source),
                                            member.driver, model.usual_driver));
    }
    if (model.spread && model.spread->median < model.spread->highest * (1 - 2 * fleet.tolerance.value))
      outrun.push_back(model.name);
    if (model.members.size() > 4 && model.spread && model.spread->deviation * 2 > fleet.tolerance)
      scattered.push_back(model.name);
  }
  const std::size_t troubled = troubled_members(fleet).size();
  const std::string slow =
      fmt::format("over {} below the median of its model", percent_text(fleet.tolerance));
  std::vector<std::string> sentences;
  if (troubled > 0)
    sentences.push_back(fmt::format("{} of {} need{} attention. A slow device is {}.", with_commas(troubled),
                                    counted(devices, "device"), troubled == 1 ? "s" : "", slow));
  else
    sentences.push_back(fmt::format(
        "No problem found in {}: no wrong result, no error, no unfinished run{}.", counted(devices, "device"),
        count_of(fleet, Judgement::judged) == 0
            ? ""
            : fmt::format(", none {}{}",
                          count_of(fleet, Judgement::judged) < devices ? "of those judged " : "", slow)));
  if (!throttled.empty())
    sentences.push_back(fmt::format(
        "Throttled for power or heat at most points, which lowers the figures: {}.", listed(throttled)));
  if (!other_drivers.empty())
    sentences.push_back(fmt::format("The driver may be the cause: {}.", listed(other_drivers)));
  if (!incomparable.empty())
    sentences.push_back(
        fmt::format("Speed not judged, as no other device of the model ran the same launches on like arrays: "
                    "{}. Run the same sweep, with the same --size, on each.",
                    listed(incomparable)));
  if (count_of(fleet, Judgement::alone_of_its_model) > 0)
    sentences.emplace_back(
        "A device that is alone of its model has no other to be held against; --min-share or --min-gbps "
        "judges it.");
  if (!outrun.empty())
    sentences.push_back(fmt::format(
        "The median of {} is far below its fastest device, so most of them may be slow.", listed(outrun)));
  if (!scattered.empty())
    sentences.push_back(
        fmt::format("The figures of {} scatter by over half the tolerance, so chance alone can make a device "
                    "look slow. Repeat on idle machines, or raise --tolerance.",
                    listed(scattered)));
  return sentences;
}

std::string fleet_text(const Fleet& fleet, const std::vector<std::string>& unreadable) {
  std::string text = table_text(fleet_models_table(fleet)) + "\n";
  if (const Table problems = fleet_problems_table(fleet); !problems.rows.empty())
    text += table_text(problems) + "\n";
  for (const std::string& sentence : fleet_sentences(fleet))
    text += wrapped(sentence, "- ");
  for (const std::string& error : unreadable)
    text += wrapped("Left out: " + error, "! ");
  const std::size_t judged = count_of(fleet, Judgement::judged);
  const std::size_t others =
      count_of(fleet, Judgement::incomparable) + count_of(fleet, Judgement::alone_of_its_model);
  return text +
         wrapped(fmt::format(
             "Speed judged for {} of {}{}{}.", with_commas(judged), counted(judged + others, "device"),
             others > 0 ? fmt::format("; {} not judged", with_commas(others)) : "",
             unreadable.empty() ? "" : fmt::format("; {} not read", counted(unreadable.size(), "file"))));
}

std::string floor_text(const FloorVerdict& verdict) {
  std::string text;
  std::set<DeviceKey> devices;
  for (const FloorCheck& check : verdict.checks) {
    devices.insert(check.source);
    const bool has_place = member_place(check.source) != check.source.device;
    const std::string model = has_place ? fmt::format(" ({})", check.source.device) : "";
    if (check.status != FloorStatus::met)
      text += wrapped(fmt::format("{} for {} on {}: {}.",
                                  check.status == FloorStatus::missed ? "Floor missed" : "Cannot tell",
                                  check.kernel.empty() ? "the kernel" : check.kernel,
                                  member_place(check.source) + model, check.reason),
                      "- ");
  }
  std::vector<std::string> floors;
  if (const auto rate = verdict.floor.rate)
    floors.push_back(fmt::format("{} GB/s", rate->value));
  if (const auto share = verdict.floor.share_of_pin)
    floors.push_back(fmt::format("{:g}% of pin", share->value * 100));
  const auto count = [&](FloorStatus status) {
    return std::ranges::count(verdict.checks, status, &FloorCheck::status);
  };
  return text +
         wrapped(fmt::format("{}: {} met by {} of {} on {}{}",
                             ByName<FloorStatus, const char*>{{"PASS", "UNDECIDED", "FAIL"}}[verdict.status],
                             listed(floors), count(FloorStatus::met),
                             counted(verdict.checks.size(), "kernel"), counted(devices.size(), "device"),
                             count(FloorStatus::unknown) > 0
                                 ? fmt::format("; {} not judged", count(FloorStatus::unknown))
                                 : ""));
}

}  // namespace clsweep
