#include <algorithm>
#include <functional>
#include <set>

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
  const WorstWork& worst = member.worst.value();
  return fmt::format("slow by {} on {}", percent_text(Share{1} - worst.of_median), work_text(worst.work));
}

std::string unjudged_text(const Member& member) {
  const std::string place = member_place(member.source);
  return member.unjudged.empty()
             ? place
             : fmt::format("{} ({})", place, listed(texts_of(member.unjudged, work_text)));
}

std::string fleet_headline(const Fleet& fleet) {
  const std::size_t troubled = troubled_members(fleet).size();
  const std::size_t judged = fleet.by_judgement[Judgement::judged];
  const std::string slow =
      fmt::format("over {} below the median of its model", percent_text(fleet.tolerance));
  if (troubled > 0)
    return fmt::format("{} of {} need{} attention. A slow device is {}.", with_commas(troubled),
                       counted(fleet.devices, "device"), troubled == 1 ? "s" : "", slow);
  return fmt::format(
      "No problem found in {}: no wrong result, no error, no unfinished run{}.",
      counted(fleet.devices, "device"),
      judged == 0 ? "" : fmt::format(", none {}{}", judged < fleet.devices ? "of those judged " : "", slow));
}

}  // namespace

std::string member_place(const DeviceKey& source) {
  const std::string place{trimmed(source.host + " " + source.device_id)};
  return place.empty() ? source.device : place;
}

TitledRow member_cells(const Member& member, const TitledCell& last) {
  return {{"host", member.source.host, Align::left},
          {"device id", member.source.device_id, Align::left},
          {"model", member.source.device, Align::left},
          {"peak GB/s", member.peak},
          last};
}

Table fleet_models_table(const Fleet& fleet) {
  Table table;
  for (const Model& model : fleet.models) {
    TitledRow row{{"model", model.name, Align::left}, {"devices", model.members.size()}};
    if (const auto& spread = model.spread)
      row.insert(row.end(),
                 {{"lowest\npeak GB/s", spread->lowest},
                  {"median\npeak GB/s", spread->median},
                  {"highest\npeak GB/s", spread->highest},
                  {"typical\nspread", model.members.size() > 1 ? TableCell{spread->deviation} : ""},
                  {"median share\nof pin", model.share_of_pin}});
    table.add(row);
  }
  return table;
}

Table fleet_problems_table(const Fleet& fleet) {
  Table table;
  for (const Member& member : troubled_members(fleet)) {
    const auto problems = texts_of(member.problems, std::bind_front(problem_text, member));
    table.add(member_cells(member, {"problem", join(problems, "; "), Align::left}));
  }
  return table;
}

std::vector<std::string> fleet_sentences(const Fleet& fleet) {
  std::vector<std::string> incomparable;
  std::vector<std::string> throttled;
  std::vector<std::string> other_drivers;
  std::vector<std::string> outrun;
  std::vector<std::string> scattered;
  for (const Model& model : fleet.models) {
    for (const Member& member : model.members) {
      if (member.judgement == Judgement::incomparable && member.problems.empty())
        incomparable.push_back(unjudged_text(member));
      if (member.throttled)
        throttled.push_back(member_place(member.source));
      if (member.suspect_driver)
        other_drivers.push_back(fmt::format("{} has {} where most have {}", member_place(member.source),
                                            member.driver, model.usual_driver));
    }
    if (model.suspect_median)
      outrun.push_back(model.name);
    if (model.too_scattered)
      scattered.push_back(model.name);
  }
  std::vector<std::string> sentences{fleet_headline(fleet)};
  say(sentences, "Throttled for power or heat at most points, which lowers the figures: {}.", throttled);
  say(sentences, "The driver may be the cause: {}.", other_drivers);
  say(sentences,
      "Speed not judged, for lack of figures with the same variant, launches and arrays as others of the "
      "model: {}. Run the same sweep, with the same --size, on each.",
      incomparable);
  if (fleet.by_judgement[Judgement::alone_of_its_model] > 0)
    sentences.emplace_back(
        "A device that is alone of its model has no other to be held against; --min-share or --min-gbps "
        "judges it.");
  say(sentences, "The median of {} is far below its fastest device, so most of them may be slow.", outrun);
  say(sentences,
      "The figures of {} scatter by over half the tolerance, so chance alone can make a device look slow. "
      "Repeat on idle machines, or raise --tolerance.",
      scattered);
  return sentences;
}

std::string fleet_text(const Fleet& fleet, const std::vector<std::string>& unreadable) {
  std::string text = table_text(fleet_models_table(fleet)) + "\n";
  if (const Table problems = fleet_problems_table(fleet); !problems.rows.empty())
    text += table_text(problems) + "\n";
  text += bullets_text(fleet_sentences(fleet));
  for (const std::string& error : unreadable)
    text += wrapped("Left out: " + error, "! ");
  const std::size_t judged = fleet.by_judgement[Judgement::judged];
  const std::size_t others = fleet.devices - judged;
  return text +
         wrapped(fmt::format(
             "Speed judged for {} of {}{}{}.", with_commas(judged), counted(fleet.devices, "device"),
             others > 0 ? fmt::format("; {} not judged", with_commas(others)) : "",
             unreadable.empty() ? "" : fmt::format("; {} not read", counted(unreadable.size(), "file"))));
}

std::string floor_reason(const FloorCheck& check) {
  if (!check.cause)
    return "";
  std::string figure =
      fmt::format("its best is {} GB/s{}", gbps_text(check.best.value_or(Gbps{})),
                  check.share_of_pin ? fmt::format(", {} of pin", percent_text(*check.share_of_pin)) : "");
  switch (*check.cause) {
    case FloorCause::wrong: return "it gave a wrong result";
    case FloorCause::failed: return "it failed with an error at " + counted(check.failed_points, "point");
    case FloorCause::no_figure: return "it has no figure from memory";
    case FloorCause::unfinished: return "its run did not finish";
    case FloorCause::pin_unknown: return "its pin bandwidth is not known; measure with --pin-bandwidth";
    case FloorCause::uneven_runs: return "the files hold several runs of it that differ; give one";
    case FloorCause::noise: return figure + ", which noise may have lifted over the floor";
    case FloorCause::only_patterns:
      return "it has only strided, offset or random accesses, which no floor is for";
    case FloorCause::too_slow: break;
  }
  return figure;
}

std::string floor_text(const FloorVerdict& verdict) {
  std::string text;
  std::set<DeviceKey> devices;
  for (const FloorCheck& check : verdict.checks) {
    devices.insert(check.source);
    const bool has_place = member_place(check.source) != check.source.device;
    const std::string model = has_place ? fmt::format(" ({})", check.source.device) : "";
    if (check.status() != FloorStatus::met)
      text += wrapped(fmt::format("{} for {} on {}: {}.",
                                  check.status() == FloorStatus::missed ? "Floor missed" : "Cannot tell",
                                  check.kernel.kernel.empty() ? "the kernel" : kernel_text(check.kernel),
                                  member_place(check.source) + model, floor_reason(check)),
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
