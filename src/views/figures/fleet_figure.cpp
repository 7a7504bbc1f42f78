#include <algorithm>

#include <fmt/format.h>

#include "render/html.hpp"
#include "views/figures/fleet_views.hpp"
#include "views/text/labels.hpp"

namespace clsweep {
namespace {

Panel model_panel(const Model& model, Share tolerance) {
  Curve sound{"no problem", {}, {category_style(0).colour, Marker::circle, Line::none}};
  Curve slow{"slow", {}, {alarm, Marker::down_triangle, Line::none}};
  Curve faulty{"wrong results or unfinished", {}, {ink, Marker::square, Line::none}};
  std::vector<Mark> marks;
  double position = 0;
  for (const Member& member : model.members) {
    ++position;
    if (!member.worst)
      continue;
    const WorstWork& worst = *member.worst;
    std::string detail =
        fmt::format("{}\n{:.1f}% of the median on {}, at best {} GB/s", member_place(member.source),
                    worst.of_median.value * 100, work_text(worst.work), gbps_text(worst.bandwidth));
    for (const Problem problem : member.problems)
      detail += fmt::format("\n{}", name(problem));
    const bool is_slow = member.is_slow();
    (is_slow                   ? slow
     : member.problems.empty() ? sound
                               : faulty)
        .samples.push_back({position, worst.of_median.value, std::nullopt, detail});
    if (is_slow)
      marks.push_back({position, worst.of_median.value, member_place(member.source)});
  }
  constexpr std::size_t most_named = 8;
  std::ranges::stable_sort(marks, {}, &Mark::y);
  marks.resize(std::min(marks.size(), most_named));

  Chart chart{
      {"Devices, in order of host", Scale::linear, Notation::count},
      {"Share of the median device", Scale::linear, Notation::percent},
      {sound, slow, faulty},
      {{Orientation::horizontal, 1 - tolerance.value, fmt::format("{} tolerance", percent_text(tolerance))}},
      marks};
  std::erase_if(chart.curves, [](const Curve& curve) { return curve.samples.empty(); });
  std::string subtitle =
      fmt::format("{}, {} slow", counted(model.members.size(), "device"), with_commas(slow.samples.size()));
  if (model.spread)
    subtitle += fmt::format("; median peak {} GB/s", gbps_text(model.spread->median));
  return {model.name, subtitle, chart};
}

}  // namespace

Figure fleet_figure(const Fleet& fleet) {
  Figure figure{
      .title = "Each device against the others of its model",
      .columns = 1,
      .shared = SharedAxes::y,
      .width = PanelWidth::page,
      .note =
          "Each point is one device on the series where it does worst, over the launches that saturate "
          "its model. The axis does not start at zero."};
  for (const Model& model : fleet.models)
    if (std::ranges::any_of(model.members, [](const Member& member) { return member.worst.has_value(); }))
      figure.panels.push_back(model_panel(model, fleet.tolerance));
  return figure;
}

Section fleet_section(const Fleet& fleet) {
  Html body = html_table(fleet_models_table(fleet));
  if (const Figure figure = fleet_figure(fleet); !figure.panels.empty())
    body += inline_figure(figure);
  Table members;
  for (const Model& model : fleet.models)
    for (const Member& member : model.members)
      members.add(member_cells(
          member, {"share of median",
                   member.worst ? fmt::format("{:.1f}%", member.worst->of_median.value * 100) : ""}));
  body += folded("Every device", html_table(members));
  return {"Fleet", body};
}

}  // namespace clsweep
